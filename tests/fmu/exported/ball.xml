<model name="Ball">
  <director class="Continuous" stopTime="3"/>
  <property name="h" value="5"/>
  <property name="e" value="0.8"/>
  <port name="height" direction="output"/>
  <port name="speed" direction="output"/>

  <entity name="ball" class="Ball" position="h" acceleration="-10"/>
  <entity name="floor" class="Wall" radius="0" restitution="e"/>
  <connect from="ball.x" to="floor.x, height"/>
  <connect from="ball.v" to="floor.v, speed"/>
  <connect from="floor" to="ball.impulse"/>
</model>
