# epicycle explore, and run --choices.
. "$SOURCE_DIR/tests/support/shell.sh"
cp "$SOURCE_DIR/models/simultaneous_collision.xml" three.xml

expect 0 epicycle explore three.xml -o all.jsonl -o all.csv
has out "has 2 outcomes, by 2 paths"
matches out '^ +1 +-2\.7037 +-1\.48148 +-0\.555556 +1-2$'
has out "In every outcome: momentum = -4.8, energy = 2.6"
matches all.jsonl '^\{"paths":1,"choices":\["2-3"\],"final":\{"Velocities.input\[0\]":-3\.44444444'
has all.csv "paths,choices,error,v1,v2,v3,momentum,energy"
is err ""

expect 0 epicycle run three.xml --choices 2-3
has out "-3.44444"
lacks out "seed"
expect 0 epicycle run three.xml --choices 1-2,2-3
has err "met only 1 of the 2 choices"
expect 2 epicycle run three.xml --choices 3-4
has err "the alternatives here are '1-2', '2-3'"

expect 0 epicycle explore three.xml --set policy=left
has out "makes no nondeterministic choice"
expect 0 epicycle explore three.xml --max-branches 1 --quiet
is out ""
has err "the list is partial"
expect 2 epicycle explore three.xml --max-memory 0
expect 2 epicycle explore three.xml -o all.txt
has err ".jsonl, .csv, .svg"
expect 1 epicycle explore "$SOURCE_DIR/models/newtons_cradle.xml" --max-microsteps 2
has err "time stands still"

# Machines inside a mode are reported only while it is in force.
expect 0 epicycle run "$SOURCE_DIR/models/nested_modes.xml" --microsteps --stop-time 2.5 --quiet
[ "$(grep -c venting out)" = 1 ] || fail "venting is not reported once" out
has out "oven.running -> cooling   oven.running.cooling -> venting"
