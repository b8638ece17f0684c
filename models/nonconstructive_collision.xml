<model name="NonconstructiveCollision" format="1">
  <doc>Three balls that meet at one instant, described directly: each impulse follows from the
    velocities, and each velocity from the impulses, all in the same microstep. Nothing says where
    to begin, so the model is refused, with the loop spelt out. A MicrostepDelay on each impulse
    would mend it; simultaneous_collision.xml shows the choices that this opens.</doc>
  <director class="Continuous" stopTime="2"/>

  <entity name="left" class="Ball" mass="0.2" position="-2" velocity="1"/>
  <entity name="middle" class="Ball" mass="1.0"/>
  <entity name="right" class="Ball" mass="5.0" position="2" velocity="-1"/>
  <class name="Contact" m1="1.0" m2="1.0" extends="CollisionDetector">
    <port name="impulse1" direction="output"/>
    <port name="impulse2" direction="output"/>
    <entity name="action" class="Scale" factor="2*m1*m2/(m1 + m2)"/>
    <entity name="reaction" class="Scale" factor="-1"/>
    <connect from="sample" to="action"/>
    <connect from="action" to="impulse2, reaction"/>
    <connect from="reaction" to="impulse1"/>
  </class>
  <entity name="first" class="Contact" m1="left.mass" m2="middle.mass"/>
  <entity name="second" class="Contact" m1="middle.mass" m2="right.mass"/>
  <entity name="Velocities" class="TimedPlotter" title="Velocities" yLabel="m/s" legend="v{n}"/>

  <connect from="left.x" to="first.x1"/>
  <connect from="left.v" to="first.v1, Velocities"/>
  <connect from="middle.x" to="first.x2, second.x1"/>
  <connect from="middle.v" to="first.v2, second.v1, Velocities"/>
  <connect from="right.x" to="second.x2"/>
  <connect from="right.v" to="second.v2, Velocities"/>
  <connect from="first.impulse1" to="left.impulse"/>
  <connect from="first.impulse2, second.impulse1" to="middle.impulse"/>
  <connect from="second.impulse2" to="right.impulse"/>
</model>
