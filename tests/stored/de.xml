<model name="Arrivals">
  <director class="DE" stopTime="4"/>
  <entity name="Arrivals" class="PoissonClock" meanTime="0.2"/>
  <entity name="Count" class="Ramp"/>
  <entity name="Delay" class="TimeDelay" delay="0.7"/>
  <entity name="Plot" class="TimedPlotter"/>
  <connect from="Arrivals.output" to="Count.trigger"/>
  <connect from="Count.output" to="Delay.input"/>
  <connect from="Delay.output" to="Plot.input"/>
</model>
