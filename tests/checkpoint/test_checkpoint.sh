# When checkpoints are made, what a restored run does, and what is refused.
. "$SOURCE_DIR/tests/cli/models.sh"

stored=$SOURCE_DIR/tests/stored
same() { cmp "$1" "$2" >difference 2>&1 || fail "$1 and $2 differ" difference; }

# An output of the same name is continued, from where the checkpoint was made.
expect 0 epicycle run count.xml -o whole.csv
expect 0 epicycle run count.xml --stop-time 0.15 --checkpoint saved -o t.csv
has out '--restore saved'
echo 'written after the checkpoint' >>t.csv
expect 0 epicycle run count.xml --restore saved -o t.csv -o rest.csv
same t.csv whole.csv
is rest.csv "$(printf 'time,microstep,count\n0.2,1,2.0\n0.3,1,3.0')"

# A pause is no end, so a Test does not miss its last values.
sed 's|class="TimedPlotter" legend="count"|class="Test" correctValues="{0,1,2,3}"|' count.xml >test.xml
expect 5 epicycle run test.xml --stop-time 0.15
expect 0 epicycle run test.xml --stop-time 0.15 --checkpoint tested
expect 0 epicycle run test.xml --iterations 1 --checkpoint tested
expect 0 epicycle run test.xml --restore tested
expect 5 epicycle run test.xml --restore tested --stop-time 0.15

# A paused run that is given another stop time equals one that always had it.
for model in continuous de modal qss sdf sr; do
    for stop in 2 9; do
        expect 0 epicycle run "$stored/$model.xml" --seed 1 --stop-time $stop -o whole.jsonl
        expect 0 epicycle run "$stored/$model.xml" --seed 1 --stop-time 0.5 --checkpoint paused -o t.jsonl
        expect 0 epicycle run "$stored/$model.xml" --restore paused --stop-time $stop -o t.jsonl
        same t.jsonl whole.jsonl
    done
done

# A run that has ended goes on only if told to. Both of these decay as exp(-t).
sed 's/"Continuous"/& solver="dopri5"/' decay.xml >accurate.xml
sed 's/dopri5/qss3/' accurate.xml >quantized.xml
sed 's/QSS2Fd/qss2/' "$stored/qss.xml" >exact.xml
for model in accurate.xml quantized.xml exact.xml "$stored/qss.xml"; do
    expect 0 epicycle run "$model" --checkpoint ended
    expect 0 epicycle run "$model" --restore ended
    has err 'had already ended'
    rm -f t.csv
    expect 0 epicycle run "$model" --restore ended --stop-time 5 -o t.csv
    tail -n 1 t.csv | awk -F, '$1 != 5 || ($3 - exp(-5)) ^ 2 > 2e-6' >wrong
    is wrong ''
done

# stopped_by SIGNAL STATUS FILE OPTION...: signals a very long run once FILE has been written.
stopped_by() {
    signal=$1 status=$2 awaited=$3
    shift 3
    rm -f t.csv going
    epicycle run "$stored/de.xml" --seed 3 --stop-time 1e8 --checkpoint going -o t.csv "$@" >out 2>err &
    for _ in $(seq 3000); do [ -s "$awaited" ] || sleep 0.02; done
    kill "-$signal" $!
    expect "$status" wait $!
    expect 0 epicycle run "$stored/de.xml" --restore going --iterations 1
    end=$(awk '/ran to time/ { print int($NF) + 10 }' out)
    expect 0 epicycle run "$stored/de.xml" --restore going --stop-time "$end" -o t.csv
    expect 0 epicycle run "$stored/de.xml" --seed 3 --stop-time "$end" -o whole.csv
    same t.csv whole.csv
}
stopped_by TERM 130 t.csv
stopped_by KILL 137 going --checkpoint-every 0.01

# Comments, spacing and the place of the file do not matter.
mkdir elsewhere
sed 's|<director|<!-- a remark -->\n<doc>Counts.</doc>\n&|; s|"-1"|" - 1"|' count.xml >elsewhere/moved.xml
expect 0 epicycle run elsewhere/moved.xml --restore saved -o t.html

refused() {
    reason=$1
    shift
    echo precious >kept.csv
    expect 2 epicycle run "$@" -o kept.csv
    has err "$reason"
    is kept.csv precious
}
refused "another model, 'Count'" decay.xml --restore saved
refused 'other --set options' count.xml --restore saved --set increment=2
sed 's|from="Guard.output"|from="Ramp.output"|' count.xml >rewired.xml
refused 'has been changed' rewired.xml --restore saved
refused 'same --probe' count.xml --restore saved --probe Ramp.output
refused 'not made with --seed 12' count.xml --restore saved --seed 12
expect 0 epicycle run decay.xml --solver rk4 --step 0.01 --stop-time 0.5 --checkpoint solved
refused 'made with --solver rk4' decay.xml --restore solved
refused 'not made with --step 0.02' decay.xml --restore solved --solver rk4 --step 0.02
refused 'not a checkpoint' count.xml --restore count.xml
refused 'cannot read' count.xml --restore nothing
head -c 200 saved >short
refused 'damaged' count.xml --restore short
{ head -c 300 saved && printf '\377' && tail -c +302 saved; } >flipped
refused 'damaged' count.xml --restore flipped
refused 'left as it is' count.xml --checkpoint count.xml
refused 'cannot write' count.xml --checkpoint nowhere/saved
refused 'not an ordinary file' count.xml --checkpoint elsewhere
refused 'needs --checkpoint' count.xml --checkpoint-every 1

# Neither a run that fails nor a full disk spoils the last checkpoint.
cp saved before
expect 1 epicycle run count.xml --set limit=2 --checkpoint saved
expect 2 sh -c 'ulimit -f 1 && exec epicycle run count.xml -q --checkpoint saved'
same saved before
ls >files
lacks files saved.
