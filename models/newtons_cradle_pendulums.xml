<model name="NewtonsCradlePendulums" format="1">
  <doc>Newton's cradle on strings: n bobs, of which the first `lifted` are let go from `angle`.
    Twice a period the momentum crosses the row in one instant, and as many bobs leave as
    arrived.</doc>
  <director class="Continuous" stopTime="20" maxStepSize="0.05"/>
  <property name="n" value="5"/>
  <property name="lifted" value="1"/>
  <property name="e" value="1.0"/>
  <property name="angle" value="0.5"/>
  <property name="length" value="1.0"/>

  <entity name="bobs" class="Row" count="n">
    <port name="angle" direction="output" multiport="true"/>
    <entity name="bob" class="Pendulum" length="length" pivot="2*radius*index"
            initialAngle="lifted > index ? -angle : 0"/>
  </entity>
  <entity name="contacts" class="ContactArbiter" restitution="e" policy="parallel"
          gapTolerance="1e-7" speedTolerance="1e-7"/>
  <entity name="energy" class="AddSubtract"/>
  <entity name="Angles" class="TimedPlotter" title="Angles" yLabel="rad" legend="angle{n}"/>
  <entity name="Velocities" class="TimedPlotter" title="Velocities" yLabel="m/s" legend="v{n}"/>
  <entity name="Energy" class="TimedPlotter" title="Total energy" yLabel="J" legend="energy"/>

  <connect from="bobs.x" to="contacts.x"/>
  <connect from="bobs.v" to="contacts.v, Velocities"/>
  <connect from="contacts.impulse" to="bobs.impulse"/>
  <connect from="bobs.angle" to="Angles"/>
  <connect from="bobs.energy" to="energy.plus"/>
  <connect from="energy" to="Energy"/>
</model>
