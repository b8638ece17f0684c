<model name="Spring">
  <director class="Continuous" solver="dopri5" stopTime="4"/>
  <entity name="x" class="Integrator" initialState="1.0"/>
  <entity name="v" class="Integrator"/>
  <entity name="force" class="Expression" expression="-4*x - 0.1*v"/>
  <entity name="crossing" class="LevelCrossingDetector" value="1.0"/>
  <entity name="Plot" class="TimedPlotter"/>
  <connect from="x.state" to="force.x, crossing.trigger, Plot.input"/>
  <connect from="v.state" to="force.v, x.derivative"/>
  <connect from="force.output" to="v.derivative"/>
  <connect from="crossing.output" to="Plot.input"/>
</model>
