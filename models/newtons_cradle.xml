<model name="NewtonsCradle" format="1">
  <doc>Newton's cradle: of n equal balls, the first `lifted` strike the rest, which touch. The
    momentum passes from ball to ball in successive microsteps of the one instant t = 1, so a middle
    ball has the velocity 0, then 1, then 0, and never moves. Run it with --microsteps. Steel
    balls do not quite do that: policy=hertz shows what they do.</doc>
  <director class="Continuous" stopTime="2"/>
  <property name="n" value="5"/>
  <property name="lifted" value="1"/>
  <property name="e" value="1.0"/>
  <property name="policy" class="StringParameter" value="parallel"/>

  <entity name="balls" class="Row" count="n">
    <entity name="ball" class="Ball" velocity="lifted > index ? 1 : 0"
            position="index + 1 - velocity"/>
  </entity>
  <entity name="contacts" class="ContactArbiter" restitution="e" policy="$policy"/>
  <entity name="momentum" class="AddSubtract"/>
  <entity name="energy" class="AddSubtract"/>
  <entity name="Velocities" class="TimedPlotter" title="Velocities" yLabel="m/s" legend="v{n}"/>
  <entity name="Positions" class="TimedPlotter" title="Positions" yLabel="m" legend="x{n}"/>
  <entity name="Totals" class="TimedPlotter" title="What is conserved" legend="momentum, energy"/>

  <connect from="balls.x" to="contacts.x, Positions"/>
  <connect from="balls.v" to="contacts.v, Velocities"/>
  <connect from="contacts.impulse" to="balls.impulse"/>
  <connect from="balls.momentum" to="momentum.plus"/>
  <connect from="balls.energy" to="energy.plus"/>
  <connect from="momentum, energy" to="Totals"/>
</model>
