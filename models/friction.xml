<model name="Friction" format="1">
  <doc>A block on a spring, with dry friction. Each swing is shorter than the last by twice the
    friction, until the spring can no longer move the block and it sticks.</doc>
  <director class="Continuous" stopTime="20"/>
  <property name="friction" value="0.1"/>
  <property name="x0" value="1.0"/>

  <entity name="v" class="Integrator"/>
  <entity name="x" class="Integrator" initialState="x0" _figure="block x=state"/>
  <entity name="force" class="Expression" expression="-x - friction*signum(v)"/>
  <entity name="Motion" class="TimedPlotter" title="Position and velocity" legend="x, v"/>

  <connect from="x" to="force.x, Motion"/>
  <connect from="v" to="x.derivative, force.v, Motion"/>
  <connect from="force" to="v.derivative"/>
</model>
