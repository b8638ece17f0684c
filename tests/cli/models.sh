# Small models for the tests of the command line.
. "$SOURCE_DIR/tests/support/shell.sh"

# Counts 0, step, 2*step ... at times 0, 0.1, 0.2 ...
cat >count.xml <<'END'
<model name="Count">
  <director class="DE" stopTime="0.35"/>
  <property name="increment" value="1"/>
  <property name="limit" value="-1"/>
  <entity name="Clock" class="DiscreteClock" period="0.1"/>
  <entity name="Ramp" class="Ramp" step="increment"/>
  <entity name="Guard" class="Expression" expression="n == limit ? {n}(5) : n"/>
  <entity name="Plot" class="TimedPlotter" legend="count"/>
  <connect from="Clock.output" to="Ramp.trigger"/>
  <connect from="Ramp.output" to="Guard.n"/>
  <connect from="Guard.output" to="Plot.input"/>
</model>
END

# Displays `token`, for ever unless --iterations is given.
cat >show.xml <<'END'
<model name="Show">
  <director class="SDF" iterations="0"/>
  <property name="token" value="1"/>
  <entity name="Source" class="Const" value="token"/>
  <entity name="Screen" class="Display"/>
  <connect from="Source.output" to="Screen.input"/>
</model>
END

cat >decay.xml <<'END'
<model name="Decay">
  <director class="Continuous" stopTime="1"/>
  <entity name="x" class="Integrator" initialState="1.0"/>
  <entity name="Minus" class="Scale" factor="-1.0"/>
  <entity name="Plot" class="TimedPlotter"/>
  <connect from="x.state" to="Minus.input, Plot.input"/>
  <connect from="Minus.output" to="x.derivative"/>
</model>
END
