<model name="TwoDiscs" format="1"
       _figure="ball x=X.x1 y=Y.x1 radius=1 mass=m1; ball x=X.x2 y=Y.x2 radius=1 mass=m2">
  <doc>Two discs of radius 1 attract with the force 225/r^2 and collide elastically, again and
    again. Their energy is constant; run with --solver euler to see it drift.</doc>
  <director class="Continuous" stopTime="20" maxStepSize="0.05" initStepSize="0.001"/>
  <property name="m1" value="1.0"/>
  <property name="m2" value="1.0"/>

  <class name="Axis">
    <doc>One coordinate of both discs, given the distance r and the impulse along it.</doc>
    <port name="r" direction="input"/>
    <port name="impulse" direction="input"/>
    <port name="x1" direction="output"/>
    <port name="x2" direction="output"/>
    <port name="d" direction="output"/>
    <port name="dv" direction="output"/>
    <port name="energy" direction="output" multiport="true"/>
    <entity name="one" class="Ball" mass="m1" _figure=""/>
    <entity name="two" class="Ball" mass="m2" _figure=""/>
    <entity name="apart" class="Expression" expression="x2 - x1"/>
    <entity name="parting" class="Expression" expression="v2 - v1"/>
    <entity name="pull" class="Expression" expression="225*d/r^3"/>
    <entity name="push" class="Expression" expression="impulse*d/r"/>
    <entity name="pullBack" class="Scale" factor="-1"/>
    <entity name="pushBack" class="Scale" factor="-1"/>
    <connect from="r" to="pull.r, push.r"/>
    <connect from="impulse" to="push.impulse"/>
    <connect from="one.x" to="x1, apart.x1"/>
    <connect from="two.x" to="x2, apart.x2"/>
    <connect from="one.v" to="parting.v1"/>
    <connect from="two.v" to="parting.v2"/>
    <connect from="apart" to="d, pull.d, push.d"/>
    <connect from="parting" to="dv"/>
    <connect from="pull" to="one.force, pullBack"/>
    <connect from="pullBack" to="two.force"/>
    <connect from="push" to="two.impulse, pushBack"/>
    <connect from="pushBack" to="one.impulse"/>
    <connect from="one.energy, two.energy" to="energy"/>
  </class>
  <entity name="X" class="Axis" two.position="10" one.velocity="1" two.velocity="-1"/>
  <entity name="Y" class="Axis" one.velocity="2" two.velocity="2"/>
  <entity name="r" class="Expression" expression="hypot(dx, dy)"/>
  <entity name="rate" class="Expression" expression="(dx*dvx + dy*dvy)/r"/>
  <entity name="detector" class="CollisionDetector" distance="2"/>
  <entity name="impact" class="Impulse" mass1="m1" mass2="m2"/>
  <entity name="potential" class="Expression" expression="-225/r"/>
  <entity name="energy" class="AddSubtract"/>
  <entity name="Paths" class="XYPlotter" title="Paths" xLabel="x" yLabel="y" legend="disc{n}"/>
  <entity name="Energy" class="TimedPlotter" title="Energy" yLabel="J" legend="total, potential"/>
  <entity name="Impacts" class="TimedPlotter" title="Impacts" yLabel="N s" legend="impulse"/>

  <connect from="X.d" to="r.dx, rate.dx"/>
  <connect from="Y.d" to="r.dy, rate.dy"/>
  <connect from="X.dv" to="rate.dvx"/>
  <connect from="Y.dv" to="rate.dvy"/>
  <connect from="r" to="X.r, Y.r, rate.r, potential.r, detector.x2"/>
  <connect from="rate" to="detector.v2"/>
  <connect from="detector" to="impact"/>
  <connect from="impact.impulse2" to="X.impulse, Y.impulse, Impacts"/>
  <connect from="X.energy, Y.energy, potential" to="energy.plus"/>
  <connect from="energy, potential" to="Energy"/>
  <connect from="X.x1, X.x2" to="Paths.inputX"/>
  <connect from="Y.x1, Y.x2" to="Paths.inputY"/>
</model>
