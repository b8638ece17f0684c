<model name="Lorenz" format="1">
  <doc>The Lorenz attractor. Neighbouring solutions part exponentially, so the state at a given time
    is a severe test of a solver.</doc>
  <director class="Continuous" stopTime="5" errorTolerance="1e-11"/>
  <property name="sigma" value="10.0"/>
  <property name="lambda" value="25.0"/>
  <property name="b" value="2.0"/>

  <equations>
    x' = sigma*(y - x)
    y' = (lambda - z)*x - y
    z' = x*y - b*z
    initial x = 1
    initial y = 1
    initial z = 1
  </equations>
  <entity name="State" class="TimedPlotter" title="State" legend="x, y, z"/>
  <entity name="Attractor" class="XYPlotter" title="Attractor" xLabel="x" yLabel="z" legend="orbit"/>

  <connect from="x" to="State, Attractor.inputX"/>
  <connect from="y" to="State"/>
  <connect from="z" to="State, Attractor.inputY"/>
</model>
