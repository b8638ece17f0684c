<class name="Wall" position="0.0" facing="1" mass="1.0" radius="0.5" restitution="1.0"
       _figure="wall x=position" _reads="mass = impulse.mass; radius ~ x.radius">
  <doc>A fixed obstacle for one body, whose `mass` and `radius` it reads. With `facing` 1 the body
    stays above `position`, and with -1 below it. The body may come to rest against it.</doc>
  <port name="x" direction="input"/>
  <port name="v" direction="input"/>
  <port name="impulse" direction="output"/>

  <entity name="height" class="Expression" expression="facing*(x - position)"/>
  <entity name="rise" class="Scale" factor="facing"/>
  <entity name="detector" class="CollisionDetector" distance="radius"/>
  <entity name="impact" class="Impulse" mass1="Infinity" mass2="mass" restitution="restitution"/>
  <entity name="push" class="Scale" factor="facing"/>

  <connect from="x" to="height.x"/>
  <connect from="v" to="rise"/>
  <connect from="height" to="detector.x2"/>
  <connect from="rise" to="detector.v2"/>
  <connect from="detector" to="impact"/>
  <connect from="impact.impulse2" to="push"/>
  <connect from="push" to="impulse"/>
</class>
