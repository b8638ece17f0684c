<class name="Ball" mass="1.0" radius="0.5" position="0.0" velocity="0.0" acceleration="0.0"
       _figure="row">
  <doc>A rigid body that moves along a line. It starts at `position` with `velocity`, and has a
    steady `acceleration`, such as gravity's, besides that of the forces on it. Each event on
    `impulse` changes its momentum in the same microstep. `energy` is kinetic.</doc>
  <port name="force" direction="input" multiport="true" type="double"/>
  <port name="impulse" direction="input" multiport="true" type="double"/>
  <port name="x" direction="output"/>
  <port name="v" direction="output"/>
  <port name="momentum" direction="output"/>
  <port name="energy" direction="output"/>

  <entity name="check" class="Assert" expression="mass > 0" message="the mass must be positive"/>
  <entity name="weight" class="Const" value="1.0*mass*acceleration"/>
  <entity name="forces" class="AddSubtract"/>
  <entity name="impulses" class="AddSubtract" output.type="double"/>
  <entity name="rate" class="Expression" expression="force/mass"/>
  <entity name="jump" class="Scale" factor="1.0/mass"/>
  <entity name="V" class="Integrator" initialState="velocity"/>
  <entity name="X" class="Integrator" initialState="position"/>
  <entity name="P" class="Scale" factor="mass"/>
  <entity name="E" class="Expression" expression="mass*v*v/2"/>

  <connect from="weight, force" to="forces.plus"/>
  <connect from="forces" to="rate.force"/>
  <connect from="rate" to="V.derivative"/>
  <connect from="impulse" to="impulses.plus"/>
  <connect from="impulses" to="jump"/>
  <connect from="jump" to="V.impulse"/>
  <connect from="V" to="v, X.derivative, P, E.v"/>
  <connect from="X" to="x"/>
  <connect from="P" to="momentum"/>
  <connect from="E" to="energy"/>
</class>
