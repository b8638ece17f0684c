# Stopped twice and restored, every shipped model gives its unbroken trace, under every solver.
. "$SOURCE_DIR/tests/support/shell.sh"

# Stops after a third of the iterations, and again at 0.6 of the time, if time passes.
in_parts() {
    rm -f ./*.jsonl saved
    epicycle run "$@" --seed 1 -q -o whole.jsonl --stats stats 2>err
    ending=$?
    [ $ending = 0 ] || return 1
    third=$(sed 's/.*"iterations":\([0-9]*\).*/\1/' stats | awk '{ print int($1 / 3) + 1 }')
    time=$(tail -n 1 whole.jsonl | awk -F '[:,]' '$2 > 0 { print "--stop-time", 0.6 * $2 }')
    expect 0 epicycle run "$@" --seed 1 -q -o 1.jsonl --checkpoint saved --iterations "$third"
    [ -z "$time" ] || expect 0 epicycle run "$@" -q -o 2.jsonl --restore saved --checkpoint saved $time
    expect 0 epicycle run "$@" -q -o 3.jsonl --restore saved
    cat ./[123].jsonl | cmp - whole.jsonl >difference 2>&1 || fail 'the parts differ' difference
}

for model in "$SOURCE_DIR"/models/*.xml "$SOURCE_DIR"/tests/stored/*.xml; do
    # Some models are there to show a diagnosis.
    in_parts "$model" || echo "${model##*/} does not run to its end"
done

for solver in ExplicitRK23Solver ExplicitRK45Solver dopri5 rk8pd bdf euler rk4 \
    qss1 qss2 qss3 liqss1 liqss2 liqss3; do
    for model in continuous modal; do
        for grid in '' '--interval 0.07'; do
            latest="$model $solver $grid"
            in_parts "$SOURCE_DIR/tests/stored/$model.xml" --solver $solver $grid || fail 'it fails' err
        done
    done
done
for solver in QSS1 QSS2Fd QSS3Fd qss1 qss2 qss3 liqss2; do
    in_parts "$SOURCE_DIR/tests/stored/qss.xml" --solver $solver || fail "$solver fails" err
done
