# Studies: the commands of docs/experiments.md, their numbers, and figures to order.
. "$SOURCE_DIR/tests/sweep/models.sh"
ln -s "$SOURCE_DIR/models" models

# Without librsvg, PDF and PNG are refused by name, and SVG stands in for them.
epicycle run decay.xml -q -o probe.pdf 2>err
if [ $? = 4 ]; then
    has err 'install librsvg2-2'
    formats='s/\.p[dn][fg]/.svg/g'
else
    formats=
    expect 0 epicycle run decay.xml -q -o probe.png --size 50.8x50.8
    matches probe.pdf '^%PDF'
    od -An -tu1 -j16 -N8 probe.png | tr -s ' ' >size
    is size ' 0 0 3 32 0 0 3 32'
fi
sed -n '/^## A study/,/^## The gallery/p' "$SOURCE_DIR/docs/experiments.md" |
    sed -e ':join' -e '/\\$/{N;s/\\\n//;bjoin' -e '}' | sed -n 's/^    \(epicycle .*\)/\1/p' |
    sed "$formats" >commands
[ "$(wc -l <commands)" -ge 5 ] || fail 'the study has lost its commands' commands
while read -r command; do
    case $command in *'--runs 200'*) ending=1 ;; *) ending=0 ;; esac
    expect $ending sh -c "$command"
    [ $ending = 0 ] || cp err failures
done <commands

# The command that is printed repeats the first failure.
expect 1 sh -c "$(sed -n 's/^To repeat it: //p' failures)"
has failures "$(grep -o 'x = [-0-9.]*' err)"
# With no loss every run passes, and Wilson's interval then begins at n / (n + 1.96^2).
has rates.tex '0.0 & 2 & 200/200 & 100.0 & 98.1--100.0 \\'
# Each impact passes on (1 + e) / 2 of the speed.
awk -F, '$1 >= 0.7 && $2 == 3 { n++; if (($13 - ((1 + $1) / 2) ^ 2) ^ 2 > 1e-6) print } END { if (n != 7) print n }' \
    cradle.csv >wrong
is wrong ''
# Balls of one mass swap their velocities, in whichever order.
expect 0 epicycle explore models/simultaneous_collision.xml --set 'masses={1.0,middle,1.0}' \
    --vary middle=1.0,2.0 -o each.csv -o each.jsonl -o each.svg
has out 'middle=1.0 has 1 outcome, by 2 paths'
has out 'middle=2.0 has 2 outcomes'
matches each.csv '^1.0,2,.*,-1.0,0.0,1.0,'
has each.jsonl '{"case":{"middle":2.0},"paths":1,'
has each.svg '>middle<'
expect 1 epicycle explore count.xml --vary limit=1,-1 -o each.csv
has err 'with limit=1: '
matches each.csv '^1,0,,"index 5'
matches each.csv '^-1,1,,,3.0$'
expect 2 epicycle explore count.xml --vary 'limit=normal(0,1)'

# An assertion among equations gives a pass rate even if no run fails.
cat >sure.xml <<'END'
<model name="Sure" k="1.0">
  <director class="Continuous" stopTime="1"/>
  <equations>
    x' = k
    assert 9 > x
  </equations>
</model>
END
expect 0 epicycle sweep sure.xml --vary k=1,2
matches out '^  2 +yes +2 '

# Cases meet the same noise, and only noise gives an interval.
expect 0 epicycle sweep noise.xml --vary mean=0.0,5.0 --runs 9 --summary s.csv -o f.svg
awk -F, 'NR > 1 { d = $4 - d } END { if ((d - 5) ^ 2 > 1e-20) print d }' s.csv >wrong
is wrong ''
has f.svg "class='band'"
expect 0 epicycle sweep count.xml --vary increment=1:4 --vary limit=-1,-2,-3 --runs 2 -o f.svg
lacks out '±'
lacks f.svg "class='band'"
count() { grep -o "$1" "$2" | wc -l | tr -d ' ' >counted && is counted "$3"; }
count '^  [1-4] ' out 12
count "class='panel'" f.svg 2

# A third parameter makes panels; one that follows another in a table of cases does not.
expect 0 epicycle sweep once.xml --vary m=1.0,2.0 --vary n=1,2 --vary word=a,b,c --y A.input -o f.svg
count "class='panel'" f.svg 3
has f.svg '>word = c<'
printf 'm,n\n1,1\n2,2\n4,3\n' >cases.csv
expect 0 epicycle sweep once.xml --cases cases.csv --y A.input -o f.svg
count "class='line'" f.svg 1
expect 0 epicycle sweep once.xml --vary m=1.0,2.0 --vary n=1,2 --heat-map --y A.input -o f.svg
has f.svg "fill='#440154'"

expect 0 epicycle run decay.xml -o f.svg --y Plot.input --x-range 0.25:0.5 --y-range 0.01:1 --log y \
    --x-label '<t>' --title Decay --size 127x63.5
has f.svg "width='480' height='240'"
has f.svg "data-range='0.25 0.5 -2.0 0.0'"
has f.svg '&lt;t&gt;'
sed 's/class="TimedPlotter"/& yRange="{-2, 3}"/' decay.xml >ranged.xml
expect 0 epicycle run ranged.xml -o f.svg
is err ''
has f.svg "data-range='0.0 1.0 -2.0 3.0'"
# A drift of 1e-9 is no slope.
expect 0 epicycle run decay.xml --set Minus.factor=1e-9 -o f.svg
has f.svg '>0.6<'

echo earlier >f.svg
refused() {
    reason=$1
    shift
    expect 2 epicycle "$@" -o f.svg
    has err "$reason"
    is f.svg earlier
}
refused "did you mean 'count'" run count.xml --y cuont
refused "did you mean 'count.max'" sweep count.xml --y count.mx
refused 'not a range' run count.xml --y-range 2:1
refused 'above zero' run count.xml --y-range 0:1 --log y
refused 'not a size' run count.xml --size 3in
refused 'two parameters' sweep count.xml --vary limit=-1,-2 --heat-map
refused 'no lines can be drawn' sweep count.xml --vary limit=-1,-2 --by increment

# Modes are signals. The oven is paused from 1 to 2, also across a checkpoint.
modes='models/nested_modes.xml --probe oven --probe oven.running --stop-time 2.25'
expect 0 epicycle run $modes --interval 0.5 -o modes.csv -o modes.jsonl -o modes.svg
matches modes.csv '^1.0,[0-9],.*,paused,null$'
has modes.jsonl '"signal":"oven","value":"paused"'
has modes.svg '>paused<'
matches out 'running.time +1.25$'
expect 0 epicycle run $modes --stop-time 1.5 --checkpoint saved
expect 0 epicycle run $modes --restore saved
matches out 'running.time +1.25$'
expect 0 epicycle sweep $modes --vary 'button.offsets={1.0,1.5},{0.5,2.0}' --y oven.paused.time
matches out '1.5} +0.5$'
matches out '2.0} +1.5$'

expect 2 epicycle run decay.xml --probe Minus
has err "no port 'Minus'"

# A user's own classes.
mkdir -p own/parts
cat >own/parts/Car.xml <<'END'
<class name="Car" speed="1.0">
  <doc>Drives at a steady speed. It has no brakes.</doc>
  <port name="lead" direction="input"/>
  <port name="x" direction="output"/>
  <entity name="place" class="Expression" expression="speed*time"/>
  <connect from="place" to="x"/>
</class>
END
echo '<class name="Broken"' >own/Broken.xml
cp count.xml own/
expect 0 epicycle actors -L own
matches out 'parts.Car +Drives at a steady speed.$'
matches out 'Broken +It has errors'
lacks out '  count '
expect 0 epicycle actors -L own Car
has out 'speed = 1.0'
for class in own/parts/Car.xml "$SOURCE_DIR"/library/epicycle/*.xml; do
    expect 0 epicycle check "$class"
done
sed 's/from="place"/from="plaec"/' own/parts/Car.xml >Car.xml
expect 3 epicycle check Car.xml
has err "did you mean 'place'"

cat >cars.xml <<'END'
<model name="Cars">
  <director class="Continuous" stopTime="1"/>
  <entity name="cars" class="Row" count="4"><entity name="car" class="Ball" position="10*index"/></entity>
  <entity name="Lead" class="Discard"/>
  <entity name="Plot" class="TimedPlotter" legend="x{n}"/>
  <connect from="cars.x" to="Lead" width="3"/>
  <connect from="cars.x" to="Plot"/>
</model>
END
for legend in 'x{n}' 'x1, x2, x3, x4' x4; do
    expect 0 epicycle run cars.xml --set "Plot.legend=$legend" -q -o -
    has out 'time,microstep,x4'
    has out '0.0,0,30.0'
done
