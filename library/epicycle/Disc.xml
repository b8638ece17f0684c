<class name="Disc" mass="1.0" radius="0.5" position="{0.0, 0.0}" velocity="{0.0, 0.0}"
       acceleration="{0.0, 0.0}" _figure="ball">
  <doc>A smooth rigid disc in the plane, which is a Ball along each axis. `position`, `velocity` and
    the steady `acceleration` are pairs. `energy` is kinetic.</doc>
  <port name="forceX" direction="input" multiport="true" type="double"/>
  <port name="forceY" direction="input" multiport="true" type="double"/>
  <port name="impulseX" direction="input" multiport="true" type="double"/>
  <port name="impulseY" direction="input" multiport="true" type="double"/>
  <port name="x" direction="output"/>
  <port name="y" direction="output"/>
  <port name="vx" direction="output"/>
  <port name="vy" direction="output"/>
  <port name="momentumX" direction="output"/>
  <port name="momentumY" direction="output"/>
  <port name="energy" direction="output"/>

  <entity name="X" class="Ball" mass="mass" radius="radius" position="position(0)"
          velocity="velocity(0)" acceleration="acceleration(0)" _figure=""/>
  <entity name="Y" class="Ball" mass="mass" radius="radius" position="position(1)"
          velocity="velocity(1)" acceleration="acceleration(1)" _figure=""/>
  <entity name="total" class="AddSubtract"/>

  <connect from="forceX" to="X.force"/>
  <connect from="forceY" to="Y.force"/>
  <connect from="impulseX" to="X.impulse"/>
  <connect from="impulseY" to="Y.impulse"/>
  <connect from="X.x" to="x"/>
  <connect from="Y.x" to="y"/>
  <connect from="X.v" to="vx"/>
  <connect from="Y.v" to="vy"/>
  <connect from="X.momentum" to="momentumX"/>
  <connect from="Y.momentum" to="momentumY"/>
  <connect from="X.energy, Y.energy" to="total.plus"/>
  <connect from="total" to="energy"/>
</class>
