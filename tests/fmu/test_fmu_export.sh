# Models that are exported as FMUs, and imported again.
. "$SOURCE_DIR/tests/support/shell.sh"
. "$SOURCE_DIR/tests/fmu/checks.sh"
models=$SOURCE_DIR/tests/fmu/exported

if [ ! -e "$BUILD_DIR/tests/fmu/ball2.fmu" ]; then
    expect 4 epicycle export "$models/ball.xml" -o ball.fmu
    has err "this build lacks FMU support"
    exit
fi

for version in 2 3; do
    expect 0 epicycle export "$models/ball.xml" -o ball.fmu --fmi $version
    expect 0 epicycle run ball.fmu --interval 0.25 -q -o r.csv
    near height 0.5 3.75 1e-8
    near height 3 1.76 1e-7
    expect 0 epicycle run ball.fmu --interval 0.25 --set h=1.25 --set e=0.5 --stop-time 0.75 -q -o r.csv
    near height 0.75 0.3125 1e-8
    expect 0 epicycle export "$models/thermostat.xml" -o thermostat.fmu --fmi $version
    expect 0 epicycle run thermostat.fmu --stop-time 1.25 --interval 0.25 --checkpoint saved -q
    rm r.csv
    expect 0 epicycle run thermostat.fmu --restore saved -q -o r.csv
    near T 1.5 '6 * exp(-1.5)' 1e-7
    near T 2 '3 - 12 * exp(-2)' 1e-7
done
# An early return shows the event at its own time.
expect 0 epicycle run thermostat.fmu -q -o r.csv
matches r.csv '^1[.]098612[0-9]*,1,.*false'

# Two instances, of which one has an input that jumps within a step.
cat >two.xml <<END
<model name="two"><director class="Continuous" stopTime="1"/>
  <entity name="A" class="FMU" fmuFile="thermostat.fmu" communicationStep="0.5" power="1"/>
  <entity name="B" class="FMU" fmuFile="thermostat.fmu" communicationStep="0.5" power="0"/>
  <entity name="S" class="SingleEvent" time="0.6" value="1.5"/><connect from="S" to="B.outside"/>
  <entity name="R" class="TimedPlotter" legend="a,b"/><connect from="A.T, B.T" to="R"/></model>
END
expect 0 epicycle run two.xml -q -o r.csv
near a 1 '1 - exp(-1)' 1e-8
near b 1 '1.5 * (1 - exp(-0.4))' 1e-8

# Classes, data and other FMUs go along, however they are named. What is recorded is the outputs.
mkdir -p away/lib away/model
echo 2.5 >away/data.txt
cat >away/lib/Twice.xml <<END
<class name="Twice"><port name="u" direction="input"/><port name="y" direction="output"/>
  <entity name="k" class="Scale" factor="2"/><connect from="u" to="k"/><connect from="k" to="y"/></class>
END
mv ball.fmu away/model
cat >away/model/m.xml <<END
<model name="with files"><director class="DE"/>
  <property name="gains" value="{1.0, 10.0}"/>
  <property name="word" class="StringParameter" value="one"/>
  <port name="poke" direction="input"/>
  <entity name="C" class="Expression" expression="poke + gains(1) * stored"/>
  <property name="stored" value="eval(readFile(&quot;$PWD/away/data.txt&quot;))"/>
  <entity name="W" class="SingleEvent" time="0.5" value="word"/>
  <entity name="T" class="Twice"/><entity name="F" class="FMU" fmuFile="ball.fmu" communicationStep="0.25"/>
  <entity name="R" class="TimedPlotter" legend="y,h"/><entity name="D" class="Recorder" legend="said"/>
  <connect from="poke" to="C.poke"/><connect from="C" to="T.u"/><connect from="T.y, F.height" to="R"/>
  <connect from="W" to="D"/>
</model>
END
expect 0 epicycle export away/model/m.xml -L away/lib -o m.fmu
expect 2 epicycle export away/model/m.xml -L away/lib -o away/model/ball.fmu
has err "is read by the model"
rm -r away
echo 'not this one' >Twice.xml
expect 0 epicycle run m.fmu --set poke=1 --set 'gains[2]=100' --set word=two --interval 0.25 -q -o r.csv
near y 1 502 0
near h 0.5 3.75 1e-8
has r.csv two

# Other directors: between the tokens of QSS, at the ticks of SR, and without time.
expect 0 epicycle export "$SOURCE_DIR/models/bouncing_ball_qss.xml" -o m.fmu
sed 's/<director/<port name="y" direction="output"\/>&/; s/to="floor, curve/&, y/' "$SOURCE_DIR/models/bouncing_ball_qss.xml" >m.xml
expect 0 epicycle export m.xml -o m.fmu
expect 0 epicycle run m.fmu --interval 0.125 --stop-time 2 -q -o r.csv
near y 1.125 '10 - 4.9 * 1.125 ^ 2' 1e-8
for case in 'SR" period="0.5:3' 'SDF:5'; do
    echo "<model name='m'><director class=\"${case%:*}\"/><port name='u' direction='input'/>
      <port name='y' direction='output'/><entity name='A' class='Accumulator'/>
      <connect from='u' to='A.input'/><connect from='A' to='y'/></model>" >m.xml
    expect 0 epicycle export m.xml -o m.fmu
    expect 0 epicycle run m.fmu --set u=1 --step 0.25 --interval 0.25 -q -o r.csv
    near y 1 "${case#*:}" 0
done

# Equations at the top level read its ports.
echo "<model name='m'><director class='Continuous' stopTime='1'/><port name='u' direction='input'/>
  <port name='y' direction='output'/><equations>y' = u - y</equations></model>" >m.xml
expect 0 epicycle export m.xml -o m.fmu
expect 0 epicycle run m.fmu --set u=2 -q -o r.csv
near y 1 '2 - 2 * exp(-1)' 1e-7

# A model may stop, or fail.
cat >m.xml <<END
<model name="m"><director class="DE" stopTime="9"/><property name="k" value="0"/>
  <port name="y" direction="output"/><entity name="S" class="SingleEvent" time="1.3" value="true"/>
  <entity name="E" class="Expression" expression="s ? {7}(k) : 0"/><entity name="X" class="Stop"/>
  <connect from="S" to="E.s, X"/><connect from="E" to="y"/></model>
END
expect 0 epicycle export m.xml -o m.fmu
expect 0 epicycle run m.fmu -q -o r.csv
tail -n 1 r.csv >last
matches last '^1.3,.*,7$'
expect 1 epicycle run m.fmu --set k=1
has err "m.xml:3: error: E"

expect 2 epicycle export m.xml --fmi 2
has err "ends in .fmu"
expect 2 epicycle export m.fmu -o again.fmu
has err "is an FMU already"
