# Figures, diagrams and the text of reports. The pages' scripts are tested in tests/browser.
. "$SOURCE_DIR/tests/support/shell.sh"
models=$SOURCE_DIR/models

cat >panels.xml <<'END'
<model name="Panels">
  <director class="Continuous" stopTime="2"/>
  <entity name="clock" class="DiscreteClock" values="{0.0, 1.0}" offsets="{0.0, 1.0}" period="4.0"/>
  <entity name="hold" class="ZeroOrderHold" defaultValue="0.0"/>
  <entity name="Step" class="TimedPlotter" title="a &lt;b&gt; &amp; 'c'" legend="held, events"/>
  <entity name="Bins" class="HistogramPlotter"/>
  <entity name="Order" class="SequencePlotter">
    <configure><?plotml <plot><title>Saved</title><yLabel>volts</yLabel></plot>?></configure>
  </entity>
  <connect from="hold" to="Step"/>
  <connect from="clock" to="hold, Step, Bins, Order"/>
</model>
END
expect 0 epicycle run panels.xml -q -o panels.svg
[ "$(grep -c "class='panel'" panels.svg)" = 3 ] || fail "not one panel for each plotter"
has panels.svg ">a &lt;b&gt; &amp; &#39;c&#39;<"
for text in held events Saved volts sample count; do has panels.svg ">$text<"; done
matches panels.svg "class='line'.*L([0-9.]+) [0-9.]+L\1 "
has panels.svg "class='stems'"
has panels.svg "class='bars'"

# Pictures change no other output, and the cradle's figure opens up its instant.
expect 0 epicycle run "$models/newtons_cradle.xml" -q -o cradle.svg
has cradle.svg "Velocities, inside the instant t = 1<"
for model in newtons_cradle bouncing_ball stack pool_break pool_table; do
    expect 0 epicycle run "$models/$model.xml" -q -o alone.jsonl
    expect 0 epicycle run "$models/$model.xml" -q -o beside.jsonl -o report.html
    cmp -s alone.jsonl beside.jsonl || fail "the report changed the result of $model"
done
has report.html '"kind":"table","quantities":{"width":[10],"height":[5]}'

# A report is written however the run ends, with the warnings of loading too.
cat >failing.xml <<'END'
<model name="Failing" _figure="bal; ball y=nowhere">
  <director class="SDF" iterations="5"/>
  <entity name="n" class="Ramp" stpe="1"/>
  <entity name="f" class="Expression" expression="div(1, 3 - n)"/>
  <entity name="Plot" class="SequencePlotter"/>
  <connect from="n" to="f.n"/>
  <connect from="f" to="Plot"/>
</model>
END
expect 1 epicycle run failing.xml -q -o failing.html
has err "a figure has no shape 'bal'; did you mean 'ball'?"
has err "y is 'nowhere'"
matches failing.html "problem warning.*stpe"
matches failing.html "problem error.* f: "
has failing.html '"x":[0.0,1.0,2.0],"digits":15,"y":[0,0,1]'

# Diagrams, with whatever layout there is and with no Graphviz.
for path in "$PATH" "$BUILD_DIR"; do
    expect 0 env PATH="$path" epicycle graph "$SOURCE_DIR/models/bouncing_ball_modal.xml" -o ball.svg
    for text in ">flying<" ">Ball › resting<" ">class Wall<" ContinuousDirector "slowest &gt; abs(v)"; do
        has ball.svg "$text"
    done
    lacks ball.svg NaN
done

cat >placed.xml <<'END'
<model name="Placed">
  <director class="SDF" iterations="1"/>
  <entity name='say "a\N&amp;lt;' class="Const" value="7" _location="[400, 0]"/>
  <entity name="Discard" class="Discard" _location="{0, 0}"/>
  <connect from='say "a\N&amp;lt;' to="Discard"/>
</model>
END
expect 0 epicycle graph placed.xml -o placed.svg
matches placed.svg "<title>Discard: Discard</title><rect x='60' "
expect 0 epicycle graph placed.xml
has out 'label="say \"a\\N&amp;lt;\n7"'
has out 's0_0 -> s0_1'
if command -v dot >/dev/null; then
    dot -Tsvg out >drawn.svg
    has drawn.svg 'say &quot;a\N&amp;lt;'
fi

expect 2 epicycle graph placed.xml -o placed.png
has err ".svg or .dot"
echo '<model><entity' >broken.xml
expect 3 epicycle graph broken.xml -o broken.svg
missing broken.svg
sed 's/value="7"/value="unknown7"/' placed.xml >invalid.xml
expect 3 epicycle graph invalid.xml -o invalid.svg
has invalid.svg ">unknown7<"

# A layout by a `dot` that then fails, or never ends, is not used.
mkdir tools
cat >fan.xml <<'END'
<model name="Fan"><director class="SDF"/><entity name="a" class="Ramp"/>
  <entity name="b" class="Discard"/><entity name="c" class="Discard"/>
  <entity name="d" class="Discard"/><connect from="a" to="b, c, d"/></model>
END
program=$(command -v epicycle)
expect 0 env PATH=tools "$program" graph fan.xml -o plain.svg
layout='echo "node 0 1 1"; echo "node 1 6 4"; echo "node 2 9 1"; echo "node 3 9 7"'
for ending in 'exit 0:1' 'exit 1:0' "exec $(command -v sleep) 60:0"; do
    printf '#!/bin/sh\n%s\n%s\n' "$layout" "${ending%:*}" >tools/dot
    chmod +x tools/dot
    expect 0 env PATH=tools "$program" graph fan.xml -o laid.svg
    expect "${ending#*:}" cmp plain.svg laid.svg
done
