<model name="BouncingBall" format="1">
  <doc>A ball falls from the height h and keeps the share e of its speed at each bounce. An impact
    takes no time: it is an impulse, a microstep after the floor is detected. The impacts
    accumulate at t = 12.857, a Zeno point, and from there the ball rests on the floor.</doc>
  <director class="Continuous" stopTime="15"/>
  <property name="h" value="10.0"/>
  <property name="g" value="9.8"/>
  <property name="e" value="0.8"/>

  <entity name="ball" class="Ball" radius="0" position="h" acceleration="-g"
          _figure="ball y=x vy=v; wall y=0"/>
  <entity name="floor" class="Wall" restitution="e" _figure=""/>
  <entity name="Height" class="TimedPlotter" title="Height" yLabel="m" legend="height"/>
  <entity name="Velocity" class="TimedPlotter" title="Velocity" yLabel="m/s" legend="velocity"/>

  <connect from="ball.x" to="floor.x, Height"/>
  <connect from="ball.v" to="floor.v, Velocity"/>
  <connect from="floor" to="ball.impulse"/>
</model>
