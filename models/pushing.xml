<model name="Pushing" format="1">
  <doc>From t = 1 to 3.5 a force pushes one ball against another. They stay in contact, and move as
    one, for as long as they press on each other. A negative force parts them.</doc>
  <director class="Continuous" stopTime="5"/>
  <property name="m1" value="1.0"/>
  <property name="m2" value="1.0"/>
  <property name="force" value="1.0"/>

  <entity name="push" class="Expression" expression="time >= 1 &amp;&amp; 3.5 > time ? force : 0.0"/>
  <entity name="left" class="Ball" mass="m1"/>
  <entity name="right" class="Ball" mass="m2" position="1"/>
  <entity name="contact" class="ContactArbiter"/>
  <entity name="Velocities" class="TimedPlotter" title="Velocities" yLabel="m/s" legend="v1, v2"/>
  <entity name="Forces" class="TimedPlotter" title="Force" yLabel="N" legend="push"/>

  <connect from="push" to="left.force, Forces"/>
  <connect from="left.x, right.x" to="contact.x"/>
  <connect from="left.v, right.v" to="contact.v, Velocities"/>
  <connect from="contact.impulse" to="left.impulse" width="1"/>
  <connect from="contact.impulse" to="right.impulse" width="1"/>
</model>
