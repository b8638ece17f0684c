# Slips on the command line and runaway models cost the user neither files nor the machine.
. "$SOURCE_DIR/tests/cli/models.sh"

cp count.xml original.xml
ln -s count.xml link.csv
expect 2 epicycle run count.xml -o link.csv
has err 'link.csv is the model itself'
expect 0 cmp count.xml original.xml

echo earlier >result.csv
expect 2 epicycle run count.xml -o result.csv -o ./result.csv
has err 'given twice'
expect 2 epicycle run count.xml -o result.csv --stats result.csv
has err 'given twice'
is result.csv earlier

cat >read.xml <<'END'
<model name="Read">
  <director class="SDF" iterations="1"/>
  <entity name="Lines" class="LineReader" fileOrURL="result.csv"/>
  <entity name="Screen" class="Display"/>
  <connect from="Lines.output" to="Screen"/>
</model>
END
expect 2 epicycle run read.xml -o result.csv
has err 'read.xml:3: error: Lines.fileOrURL: result.csv is read by the model'
is result.csv earlier

expect 2 epicycle run decay.xml --rtol inf
has err 'must be finite'
expect 2 epicycle run decay.xml --interval 1e-30
has err "below the model's time resolution"

cat >flood.xml <<'END'
<model name="Flood">
  <director class="SDF" iterations="1"/>
  <entity name="Source" class="Ramp"/>
  <entity name="Many" class="Repeat" numberOfTimes="2000000000"/>
  <entity name="Sink" class="Discard"/>
  <connect from="Source" to="Many"/>
  <connect from="Many" to="Sink"/>
</model>
END
expect 1 epicycle run flood.xml
has err 'waiting in one queue'

# Three million samples within one step take no memory, where the build can run in so little.
sed 's/factor="-1.0"/factor="0.0"/' decay.xml >still.xml
if sh -c 'ulimit -v 200000 && epicycle run still.xml --quiet' 2>err; then
    sed 's/to="Minus.input, Plot.input"/to="Minus.input, Plot.input, Plot.input, Plot.input, Plot.input"/' still.xml >wide.xml
    expect 0 sh -c 'ulimit -v 200000 && epicycle run wide.xml -q --solver dopri5 --interval 3e-7'
fi
