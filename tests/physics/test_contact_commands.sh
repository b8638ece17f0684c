# What contacts read from their bodies holds in sweeps and in exported files too.
. "$SOURCE_DIR/tests/support/shell.sh"

cat >wall.xml <<'END'
<model name="Rebound" m="1.0" r="0.5">
  <director class="Continuous" stopTime="3"/>
  <entity name="ball" class="Ball" mass="m" radius="r" position="2" velocity="-1"/>
  <entity name="wall" class="Wall" restitution="0.5"/>
  <entity name="Plot" class="TimedPlotter" legend="x, v"/>
  <connect from="ball.x" to="wall.x, Plot"/>
  <connect from="ball.v" to="wall.v, Plot"/>
  <connect from="wall" to="ball.impulse"/>
</model>
END
sed 's/class="Wall"/class="ContactArbiter" leftWall="0"/' wall.xml >arbiter.xml

# The ball turns at x = r at the time 2 - r, whatever its mass.
for model in wall arbiter; do
    expect 0 epicycle sweep $model.xml --vary m=0.5,4 --vary r=0.25,1 -o $model.csv
    awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i ~ /^x.*final/) x = i }
             NR > 1 && ($x - $2 - (1 + $2) / 2) ^ 2 < 1e-16 { right++ }
             END { print right }' $model.csv >right
    is right 4
done
expect 3 epicycle run wall.xml --set wall.mass=2
has err 'leave it out'
epicycle sweep wall.xml --vary wall.mass=1,2 >out 2>err && fail "a wall disagrees with its ball"
has err 'leave it out'

expect 0 epicycle export wall.xml --set m=4 --set r=1 -o plain.xml
expect 0 epicycle run wall.xml --set m=4 --set r=1 -q -o before.jsonl
expect 0 epicycle run plain.xml --solver auto -q -o after.jsonl
cmp before.jsonl after.jsonl >difference || fail "export loses what the wall has read" difference
