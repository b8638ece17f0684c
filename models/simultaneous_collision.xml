<model name="SimultaneousCollision" format="1">
  <doc>Balls that all touch at one instant. The laws of a two-body impact do not say what happens
    next, so `policy` picks a hypothesis: left, right, any, parallel, poisson, newton or hertz.
    With any, `epicycle explore` lists the outcome of every order of impacts.</doc>
  <director class="Continuous" stopTime="2"/>
  <property name="middle" value="1.0"/>
  <property name="masses" value="{0.2, middle, 5.0}"/>
  <property name="velocities" value="{1.0, 0.0, -1.0}"/>
  <property name="e" value="1.0"/>
  <property name="policy" class="StringParameter" value="any"/>
  <!-- Neighbours that part cannot have come from afar, so then the run begins at the impact. -->
  <property name="meeting" value="velocities == sortDescending(velocities) ? 1.0 : 0.0"/>

  <entity name="balls" class="Row" count="velocities.length()">
    <entity name="ball" class="Ball" mass="masses(index)" velocity="velocities(index)"
            position="index - meeting*velocity"/>
  </entity>
  <entity name="contacts" class="ContactArbiter" restitution="e" policy="$policy"/>
  <entity name="momentum" class="AddSubtract"/>
  <entity name="energy" class="AddSubtract"/>
  <entity name="Velocities" class="TimedPlotter" title="Velocities" yLabel="m/s" legend="v{n}"/>
  <entity name="Totals" class="TimedPlotter" title="Totals" legend="momentum, energy"/>

  <connect from="balls.x" to="contacts.x"/>
  <connect from="balls.v" to="contacts.v, Velocities"/>
  <connect from="contacts.impulse" to="balls.impulse"/>
  <connect from="balls.momentum" to="momentum.plus"/>
  <connect from="balls.energy" to="energy.plus"/>
  <connect from="momentum, energy" to="Totals"/>
</model>
