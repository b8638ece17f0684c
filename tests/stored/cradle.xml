<model name="Cradle">
  <director class="Continuous" stopTime="4"/>
  <property name="m" value="2.0"/>
  <entity name="balls" class="Row" count="7">
    <entity name="ball" class="Ball" mass="m + index" position="index" velocity="index == 0 ? 1 : 0"/>
  </entity>
  <entity name="contacts" class="ContactArbiter" masses="m + {0, 1, 2, 3, 4, 5, 6}" restitution="0.9"/>
  <entity name="lone" class="Ball" position="1" velocity="-1"/>
  <entity name="wall" class="Wall"/>
  <entity name="Plot" class="TimedPlotter"/>
  <connect from="balls.x" to="contacts.x"/>
  <connect from="balls.v" to="contacts.v, Plot"/>
  <connect from="contacts" to="balls.impulse"/>
  <connect from="lone.x" to="wall.x"/>
  <connect from="lone.v" to="wall.v, Plot"/>
  <connect from="wall" to="lone.impulse"/>
</model>
