<model name="Stack" format="1" _figure="ball y=balls.x vy=balls.v radius=0.5; wall y=0">
  <doc>A column of n balls falls on a floor. Their impacts die away, and they come to rest on one
    another.</doc>
  <director class="Continuous" stopTime="6"/>
  <property name="n" value="5"/>
  <property name="e" value="0.7"/>
  <property name="policy" class="StringParameter" value="poisson"/>

  <entity name="balls" class="Row" count="n">
    <entity name="ball" class="Ball" position="1 + 1.5*index" acceleration="-9.81" _figure=""/>
  </entity>
  <entity name="contacts" class="ContactArbiter" leftWall="0" restitution="e" policy="$policy"
          _figure=""/>
  <entity name="Heights" class="TimedPlotter" title="Heights" yLabel="m" legend="x{n}"/>
  <entity name="Velocities" class="TimedPlotter" title="Velocities" yLabel="m/s" legend="v{n}"/>

  <connect from="balls.x" to="contacts.x, Heights"/>
  <connect from="balls.v" to="contacts.v, Velocities"/>
  <connect from="contacts.impulse" to="balls.impulse"/>
</model>
