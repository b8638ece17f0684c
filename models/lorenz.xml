<model name="Lorenz" format="1">
  <doc>The Lorenz attractor. Neighbouring solutions part exponentially, so the state at a given time
    is a severe test of a solver.</doc>
  <director class="Continuous" solver="dopri5" stopTime="5" errorTolerance="1e-11"/>
  <property name="sigma" value="10.0"/>
  <property name="lambda" value="25.0"/>
  <property name="b" value="2.0"/>

  <entity name="x" class="Integrator" initialState="1.0"/>
  <entity name="y" class="Integrator" initialState="1.0"/>
  <entity name="z" class="Integrator" initialState="1.0"/>
  <entity name="dx" class="Expression" expression="sigma*(y - x)"/>
  <entity name="dy" class="Expression" expression="(lambda - z)*x - y"/>
  <entity name="dz" class="Expression" expression="x*y - b*z"/>
  <entity name="State" class="TimedPlotter" title="State" legend="x, y, z"/>
  <entity name="Attractor" class="XYPlotter" title="Attractor" xLabel="x" yLabel="z" legend="orbit"/>

  <connect from="x" to="dx.x, dy.x, dz.x, State, Attractor.inputX"/>
  <connect from="y" to="dx.y, dy.y, dz.y, State"/>
  <connect from="z" to="dy.z, dz.z, State, Attractor.inputY"/>
  <connect from="dx" to="x.derivative"/>
  <connect from="dy" to="y.derivative"/>
  <connect from="dz" to="z.derivative"/>
</model>
