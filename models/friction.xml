<model name="Friction" format="1">
  <doc>A block on a spring, with dry friction: x'' = -x - friction sgn(x'). Each swing is shorter
    than the last by twice the friction, until the spring can no longer move the block and it
    sticks.</doc>
  <director class="Continuous" stopTime="20" maxStepSize="0.1"/>
  <property name="friction" value="0.1"/>
  <property name="x0" value="1.0"/>

  <entity name="v" class="Integrator"/>
  <entity name="x" class="Integrator" initialState="x0" _figure="block x=state"/>
  <entity name="spring" class="Scale" factor="-1"/>
  <entity name="ground" class="StickSlip" kinetic="friction"/>
  <entity name="forces" class="AddSubtract"/>
  <entity name="Motion" class="TimedPlotter" title="Position and velocity" legend="x, v"/>

  <connect from="x" to="spring, Motion"/>
  <connect from="v" to="x.derivative, ground.v, Motion"/>
  <connect from="spring" to="forces.plus, ground.applied"/>
  <connect from="ground.force" to="forces.plus"/>
  <connect from="forces" to="v.derivative"/>
  <connect from="ground.stop" to="v.initialState"/>
</model>
