<model name="Friction" format="1" _figure="block x=equations.x v=equations.v">
  <doc>A block on a spring, with dry friction. Each swing is shorter than the last by twice the
    friction, until the spring can no longer move the block and it sticks.</doc>
  <director class="Continuous" stopTime="20"/>
  <property name="friction" value="0.1"/>
  <property name="x0" value="1.0"/>

  <equations>
    x' = v
    v' = -x - friction*sgn(v)
    initial x = x0
  </equations>
  <entity name="Motion" class="TimedPlotter" title="Position and velocity" legend="x, v"/>

  <connect from="x, v" to="Motion"/>
</model>
