# What `run` prints, and its exit statuses.
. "$SOURCE_DIR/tests/cli/models.sh"

expect 0 epicycle run count.xml
matches out '^  Plot\.input\[0\]  count +3  _+\.+-+\^+  0 to 3$'
matches out ' events, in [0-9.]+ m?s$'
lacks out seed
is err ''
expect 0 env LC_ALL=C.UTF-8 epicycle run count.xml
has out '█'

expect 0 epicycle run --set increment=2*5 --stop-time=0.2 -- count.xml
matches out 'count +20 '
expect 0 epicycle run count.xml --probe 'Ram*.output'
matches out 'Ramp\.output\[0\] +3 '
expect 0 epicycle run decay.xml --solver rk4 --step 0.01 --stats stats.json
matches out 'Plot\.input\[0\] +0\.367879 '
for key in steps rejected_steps events evaluations tape_evaluations load_seconds run_seconds; do
    matches stats.json "^\\{.*\"$key\":[0-9].*\\}$"
done

expect 0 epicycle run show.xml --iterations 2 --set 'token="hello"'
matches out '^.*hello$'
expect 0 epicycle run show.xml --iterations 2 --quiet
is out ''

# A seed that the run picked repeats it.
sed 's/class="Const" value="token"/class="Gaussian"/' show.xml >noise.xml
expect 0 epicycle run noise.xml --iterations 3 --quiet -o first.csv
seed=$(sed -n 's/^seed \([0-9]*\).*/\1/p' err)
expect 0 epicycle run noise.xml --iterations 3 --quiet -o - --seed "$seed"
is out "$(cat first.csv)"
is err ''

cat >modes.xml <<'END'
<model name="Modes">
  <director class="DE" stopTime="1.5"/>
  <entity name="Once" class="SingleEvent" time="1.0" value="7"/>
  <entity name="Later" class="MicrostepDelay"/>
  <entity name="M" class="ModalModel">
    <port name="go" direction="input"/>
    <state name="idle" initial="true"/>
    <state name="busy"/>
    <transition from="idle" to="busy" guard="go_isPresent"/>
  </entity>
  <entity name="Plot" class="TimedPlotter" legend="early, late"/>
  <connect from="Once.output" to="Later.input, Plot.input"/>
  <connect from="Later.output" to="M.go, Plot.input"/>
</model>
END
expect 0 epicycle run modes.xml --microsteps --quiet
sed -n '/^time 1$/,$p' out >table
is table 'time 1
  microstep  early  late
          1      7     .
          2      .     7   M -> busy'

expect 1 epicycle run count.xml --set limit=2
matches err '^count\.xml:7: error: Guard: .*\(at time 0\.2, microstep 1\)$'
sed 's/class="Ramp"/class="Rmap"/' count.xml >invalid.xml
expect 3 epicycle run invalid.xml
matches err "^invalid\\.xml:6: error: .*did you mean 'Ramp'"
[ "$(grep -c Rmap err)" = 1 ] || fail 'the error is repeated' err
sed 's/class="Ramp"/class="ptolemy.matlab.Expression"/' count.xml >unsupported.xml
expect 4 epicycle run unsupported.xml
has err ptolemy.matlab.Expression
sed 's/class="Display"/class="Test" correctValues="{1, 1, 1}"/' show.xml >tested.xml
expect 0 epicycle run tested.xml --iterations 3
expect 5 epicycle run tested.xml --iterations 3 --set token=2
expect 5 epicycle run tested.xml --iterations 2

mkdir classes
cat >classes/Three.xml <<'END'
<class name="Three" extends="ptolemy.actor.TypedCompositeActor">
  <port name="output" direction="output"/>
  <entity name="C" class="Const" value="3"/>
  <connect from="C.output" to="output"/>
</class>
END
sed 's/class="Const" value="token"/class="Three"/' show.xml >three.xml
expect 3 epicycle run three.xml --iterations 1
expect 0 epicycle run three.xml --iterations 1 -L classes
expect 0 env EPICYCLE_PATH=nowhere:classes epicycle run three.xml --iterations 1
matches out 'Screen\.input\[0\] +3 '

# A model finds its files beside itself, and through $CLASSPATH.
mkdir words && echo hello >words/word.txt && printf 12 >number.txt
cat >reading.xml <<'END'
<model name="Reading">
  <director class="SDF" iterations="1"/>
  <entity name="line" class="LineReader" fileOrURL="$CLASSPATH/word.txt"/>
  <entity name="text" class="Const" value='eval(readFile("number.txt")) + 1'/>
  <entity name="Out" class="Recorder"/>
  <connect from="line.output, text" to="Out"/>
</model>
END
expect 0 epicycle run reading.xml -L words -q -o -
has out hello,13
