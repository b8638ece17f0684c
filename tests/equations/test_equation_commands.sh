# The commands know variables by their names, and tables come from data files.
. "$SOURCE_DIR/tests/support/shell.sh"

model() {
    printf '<model name="M"><director class="Continuous" stopTime="%s"/>\n%s</model>\n' "$2" "$3" >"$1"
}

model ball.xml 2 "<equations>
  x' = v
  v' = -2
  output = 2*x
  initial x = 1
  when 0 > x: v := -v/2; speed := v + 0*output
  every 0.75: n := n + 1
</equations>"
expect 0 epicycle run ball.xml --set x=9 --probe x --interval 0.5 -o ball.csv
matches ball.csv '^time,microstep,x$'
matches ball.csv '^1\.5,0,6\.7(5|4999)'
expect 0 epicycle sweep ball.xml --vary x=4,9 -o sweep.csv
has sweep.csv x.final
expect 0 epicycle graph ball.xml
has out "v' = -2"
expect 0 epicycle run ball.xml -o ball.html
has ball.html '"title":"speed"'
expect 0 epicycle run "$SOURCE_DIR/models/lorenz.xml" --probe x

expect 0 epicycle export ball.xml -o blocks.xml
expect 0 epicycle run blocks.xml --solver dopri5 --stop-time 1.25
matches out ' v  *0\.5 '
matches out ' speed  *1 '
matches out ' n  *2 '
model keep.xml 1 "<equations>x' = -1
  keep x >= -2: x := 0</equations>"
expect 4 epicycle export keep.xml
has err "keep.xml:3:3"

model wrong.xml 1 "<equations>x' = -k*x</equations>"
expect 3 epicycle check wrong.xml
has err "wrong.xml:2:18"

model squeeze.xml 2 "<equations>
  x(i)' = v(i) for i = 0..2
  initial x = {-1, 0, 1}
  initial v = {1, 0, -1}
  keep x(i+1) >= x(i): v(i) := (v(i) + 3*v(i+1))/4, v(i+1) := (3*v(i) + v(i+1))/4 for i = 0..1
</equations>"
expect 0 epicycle explore squeeze.xml
has out "2 outcomes"

printf 'Time (s),Gear,Speed (km/h)\n0,1,0\n0.5,1,10\n4.5,2,50\n' >cycle.csv
printf 'rpm,0,10\n0,0,10\n2,20,30\n' >map.csv
model replay.xml 1.5 '<entity name="cycle" class="Replay" file="cycle.csv" column="Speed (km/h)"/>
<entity name="gear" class="Table1D" file="cycle.csv"/><entity name="map" class="Table2D" file="map.csv"/>
<entity name="t" class="CurrentTime"/><connect from="t" to="gear, map.row, map.column"/>'
expect 0 epicycle run replay.xml
matches out 'cycle.output  *20 '
matches out 'gear.output  *1.25 '
matches out 'map.output  *16.5 '
expect 3 epicycle run replay.xml --set cycle.column=Sped
has err "'Speed (km/h)'"
