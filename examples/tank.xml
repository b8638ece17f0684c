<!-- A pump returns half of what drains from the tank, so the level is (3 - t/4)^2. -->
<model name="Draining">
  <director class="Continuous" stopTime="4" ODESolver="dopri5"/>
  <entity name="Tank" class="example.Tank" initialLevel="9.0"/>
  <entity name="Pump" class="Expression" expression="0.5*sqrt(level)"/>
  <entity name="Plot" class="TimedPlotter" legend="level"/>
  <connect from="Tank.level" to="Pump.level, Plot.input"/>
  <connect from="Pump.output" to="Tank.inflow"/>
</model>
