# Export, then load, keeps the trace of every shipped model that Ptolemy II's actors can express.
. "$SOURCE_DIR/tests/support/shell.sh"

compared=0
for model in "$SOURCE_DIR"/models/*.xml; do
    if ! epicycle export "$model" -o plain.xml 2>err; then
        matches err 'only Epicycle has|not constructive'
        continue
    fi
    # The solver is the one thing that export replaces.
    solver=$(sed -n 's/.*has no solver \([a-z0-9]*\),.*/--solver \1/p' err | head -n 1)
    options="--quiet --seed 1 --iterations 300 $solver"
    epicycle run "$model" $options -o before.jsonl 2>err
    expect $? epicycle run plain.xml $options -o after.jsonl
    cmp before.jsonl after.jsonl >difference || fail "export changes $model" difference
    compared=$((compared + 1))
done
[ $compared -ge 10 ] || fail "only $compared models were compared"
