<class name="Pendulum" mass="1.0" radius="0.1" length="1.0" gravity="9.8" pivot="0.0"
       initialAngle="0.0" velocity="0.0" _figure="pendulum x=pivot">
  <doc>A bob on a light rod that hangs from `pivot`. `angle` is in radians from straight down, and
    `x` is `pivot` plus the arc travelled, so pendulums of one length collide as balls on a line
    do. `impulse`, `v` and `momentum` are along the arc. `energy` is kinetic plus potential.</doc>
  <port name="impulse" direction="input" multiport="true" type="double"/>
  <port name="x" direction="output"/>
  <port name="v" direction="output"/>
  <port name="angle" direction="output"/>
  <port name="momentum" direction="output"/>
  <port name="energy" direction="output"/>

  <entity name="bob" class="Ball" mass="mass" position="length*initialAngle" velocity="velocity"
          _figure=""/>
  <entity name="swing" class="Scale" factor="1.0/length"/>
  <entity name="weight" class="Expression" expression="-mass*gravity*sin(angle)"/>
  <entity name="place" class="Expression" expression="pivot + arc"/>
  <entity name="total" class="Expression"
          expression="kinetic + mass*gravity*length*(1 - cos(angle))"/>

  <connect from="impulse" to="bob.impulse"/>
  <connect from="bob.x" to="swing, place.arc"/>
  <connect from="swing" to="angle, weight.angle, total.angle"/>
  <connect from="weight" to="bob.force"/>
  <connect from="place" to="x"/>
  <connect from="bob.v" to="v"/>
  <connect from="bob.momentum" to="momentum"/>
  <connect from="bob.energy" to="total.kinetic"/>
  <connect from="total" to="energy"/>
</class>
