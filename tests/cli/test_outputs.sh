# The result files, and that nothing is lost when things go wrong.
. "$SOURCE_DIR/tests/cli/models.sh"

counts='time,microstep,count
0.0,1,0.0
0.1,1,1.0
0.2,1,2.0
0.3,1,3.0'
expect 0 epicycle run count.xml -o a.csv -o a.jsonl -o -
is a.csv "$counts"
is out "$counts"
has err 'Count ran to time'
tail -n 1 a.jsonl >last
is last '{"time":0.3,"microstep":1,"signal":"Plot.input[0]","value":3.0}'

# written EXPRESSION CELL JSON
written() {
    expect 0 epicycle run show.xml --iterations 1 --quiet --set "token=$1" -o t.csv -o t.jsonl
    is t.csv "time,microstep,Screen.input[0]
0.0,0,$2"
    is t.jsonl "{\"time\":0.0,\"microstep\":0,\"signal\":\"Screen.input[0]\",\"value\":$3}"
}
written '0.1 + 0.2' 0.30000000000000004 0.30000000000000004
written -9007199254740993L -9007199254740993 -9007199254740993
written -Infinity -Infinity '"-Infinity"'
written true true true
written '""' '""' '""'
written '"a,\"b\"\n"' '"a,""b""
"' '"a,\"b\"\n"'
written '"é中"' é中 '"é中"'
written '"=1+1"' "'=1+1" '"=1+1"'
written '" @x"' "' @x" '" @x"'
written '{1.5, 2.0}' '"[1.5,2.0]"' '[1.5,2.0]'
written '{a = {1}, b = nil}' '"{""a"":[1],""b"":null}"' '{"a":[1],"b":null}'
written '3s' 3 '"3s"'

# Each column has a heading of its own, and none is a formula.
cat >legends.xml <<'END'
<model name="Legends">
  <director class="SDF" iterations="2"/>
  <entity name="Ramp" class="Ramp"/>
  <entity name="A" class="SequencePlotter" legend="x, time, =cmd()"/>
  <entity name="B" class="SequencePlotter" legend="x"/>
  <connect from="Ramp.output" to="A.input, B.input"/>
  <entity name="One" class="Const"/>
  <connect from="One.output" to="A.input"/>
  <entity name="Two" class="Const" value="2"/>
  <connect from="Two.output" to="A.input"/>
</model>
END
expect 0 epicycle run legends.xml --quiet -o -
is out "time,microstep,x (A.input[0]),time (A.input[1]),'=cmd(),x (B.input[0])
0.0,0,0.0,1.0,2.0,0.0
0.0,0,1.0,1.0,2.0,1.0"

# A failed run keeps what came before the failure.
expect 1 epicycle run count.xml --set limit=2 -o failed.csv
is failed.csv "$(echo "$counts" | head -n 3)"

# A run that never starts touches no file.
echo '<model' >broken.xml
expect 3 epicycle run broken.xml -o a.csv -o new.csv --stats a.jsonl
expect 2 epicycle run show.xml -o a.csv -o new.csv --stop-time 1
expect 2 epicycle run count.xml -o a.csv -o new.csv -o nowhere/b.csv
has err 'cannot write nowhere/b.csv'
expect 2 epicycle run count.xml -o a.csv --stats count.xml
has count.xml '<model name="Count">'
is a.csv "$counts"
has a.jsonl '"value":3.0}'
missing new.csv

if [ -w /dev/full ]; then
    ln -s /dev/full full.csv
    expect 2 epicycle run count.xml -o full.csv -o spared.csv
    has err 'cannot write full.csv: No space left'
    is spared.csv "$counts"
    expect 2 epicycle run count.xml --stats full.csv
    expect 2 sh -c 'epicycle run count.xml >/dev/full'
    expect 2 sh -c 'epicycle actors >/dev/full'
fi

ends_whole() {
    tail -n 1 "$1" >last
    is last '{"time":0.0,"microstep":0,"signal":"Screen.input[0]","value":1}'
}
expect 2 sh -c 'ulimit -f 300; epicycle run show.xml --quiet -o limited.jsonl'
ends_whole limited.jsonl

# An endless run ends quietly when its reader leaves, unless it is also writing a file.
piped() { { epicycle run "$@"; echo $? >status; } | head -n 1; }
expect 0 piped show.xml --quiet -o -
is err '' && is status 0
expect 0 piped "$SOURCE_DIR/models/lorenz.xml" --stop-time 1e6 -o -
is err '' && is status 0
expect 0 sh -c 'epicycle sweep "$0" --runs 100000 -o - | head -n 1' "$SOURCE_DIR/models/bouncing_ball.xml"
is err ''
expect 0 piped show.xml
is err '' && is status 0
expect 0 piped show.xml --quiet --iterations 50000 -o - -o all.csv
[ "$(wc -l <all.csv)" -eq 50001 ] || fail 'all.csv was cut short'

for signal in INT TERM; do
    latest="kill -$signal"
    epicycle run show.xml --quiet -o $signal.jsonl 2>err &
    while [ ! -s $signal.jsonl ] && kill -0 $!; do sleep 0.02; done
    kill -$signal $!
    wait $!
    [ $? = 130 ] || fail 'the exit status is not 130' err
    ends_whole $signal.jsonl
done
