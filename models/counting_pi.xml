<model name="CountingPi" format="1">
  <doc>A block of mass `ratio` slides into one of mass 1 that rests before a wall. All impacts are
    elastic, and their number spells pi: 3, 31, 314 and 3141 for the ratios 1, 100, 10000 and
    1000000. The run ends when the blocks have parted for good.</doc>
  <director class="Continuous" stopTime="1e6"/>
  <property name="ratio" value="100.0"/>

  <entity name="wall" class="Wall"/>
  <entity name="small" class="Ball" position="1.5" _figure="block"/>
  <entity name="large" class="Ball" mass="ratio" position="3.5" velocity="-1" _figure="block"/>
  <entity name="detector" class="CollisionDetector"/>
  <entity name="impact" class="Impulse"/>
  <entity name="either" class="ContinuousMerge"/>
  <entity name="count" class="Counter"/>
  <entity name="parted" class="Expression"
          expression="v1 > -1e-9 &amp;&amp; v2 - v1 > -1e-9 &amp;&amp; x2 > 4"/>
  <entity name="stop" class="Stop"/>
  <entity name="Impacts" class="TimedPlotter" title="Impacts so far" legend="impacts"/>
  <entity name="Velocities" class="TimedPlotter" title="Velocities" yLabel="m/s"
          legend="small, large"/>

  <connect from="small.x" to="wall.x, detector.x1"/>
  <connect from="small.v" to="wall.v, detector.v1, parted.v1, Velocities"/>
  <connect from="large.x" to="detector.x2, parted.x2"/>
  <connect from="large.v" to="detector.v2, parted.v2, Velocities"/>
  <connect from="detector" to="impact"/>
  <connect from="wall, impact.impulse1" to="small.impulse, either"/>
  <connect from="impact.impulse2" to="large.impulse"/>
  <connect from="either" to="count.increment"/>
  <connect from="count" to="Impacts"/>
  <connect from="parted" to="stop"/>
</model>
