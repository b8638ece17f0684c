<model name="PoolTable" format="1" _figure="table width=10 height=5; ball x=X.x y=Y.x vx=X.v vy=Y.v">
  <doc>A charged point ball on a 10 by 5 table, in the magnetic field B. It moves on arcs between
    the cushions; with B = 0 its path is straight and closes after 20 s.</doc>
  <director class="Continuous" stopTime="20" maxStepSize="0.1"/>
  <property name="B" value="-1.0"/>

  <class name="Axis" extends="Ball" size="1.0" _figure="">
    <entity name="near" class="Wall" radius="0" _figure=""/>
    <entity name="far" class="Wall" radius="0" position="size" facing="-1" _figure=""/>
    <connect from="X" to="near.x, far.x"/>
    <connect from="V" to="near.v, far.v"/>
    <connect from="near, far" to="impulses.plus"/>
  </class>
  <entity name="X" class="Axis" size="10" position="1" velocity="3"/>
  <entity name="Y" class="Axis" size="5" position="1" velocity="-1"/>
  <entity name="forceX" class="Scale" factor="B"/>
  <entity name="forceY" class="Scale" factor="-B"/>
  <entity name="Path" class="XYPlotter" title="Path" xLabel="x" yLabel="y" legend="ball"/>
  <entity name="Velocity" class="TimedPlotter" title="Velocity" yLabel="m/s" legend="vx, vy"/>

  <connect from="X.v" to="forceY, Velocity"/>
  <connect from="Y.v" to="forceX, Velocity"/>
  <connect from="forceX" to="X.force"/>
  <connect from="forceY" to="Y.force"/>
  <connect from="X.x" to="Path.inputX"/>
  <connect from="Y.x" to="Path.inputY"/>
</model>
