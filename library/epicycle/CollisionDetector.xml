<class name="CollisionDetector" distance="1.0" speedTolerance="1e-9">
  <doc>Sends the closing speed v1 - v2 whenever body 1, on the left, is within `distance` of body 2
    and moves toward it. So it sees both an arrival and a touching pair that begins to close. It
    answers in the same microstep. An input that is not connected is 0.</doc>
  <port name="x1" direction="input"/>
  <port name="v1" direction="input"/>
  <port name="x2" direction="input"/>
  <port name="v2" direction="input"/>
  <port name="speed" direction="output"/>

  <entity name="closing" class="Expression" expression="v1 - v2">
    <port name="v1" direction="input" defaultValue="0.0"/>
    <port name="v2" direction="input" defaultValue="0.0"/>
  </entity>
  <!-- The margin covers the rounding in the positions of bodies that touch. -->
  <entity name="gap" class="Expression" expression="x2 - x1 - distance - 1e-12">
    <port name="x1" direction="input" defaultValue="0.0"/>
    <port name="x2" direction="input" defaultValue="0.0"/>
  </entity>
  <entity name="meeting" class="Expression"
          expression="closing > speedTolerance &amp;&amp; 0 >= gap"/>
  <!-- Ptolemy II's solvers end a step at an arrival only if a detector asks them to. -->
  <entity name="arrival" class="LevelCrossingDetector" direction="falling"/>
  <entity name="gate" class="TrueGate"/>
  <entity name="sample" class="Sampler"/>

  <connect from="x1" to="gap.x1"/>
  <connect from="x2" to="gap.x2"/>
  <connect from="gap" to="meeting.gap, arrival"/>
  <connect from="v1" to="closing.v1"/>
  <connect from="v2" to="closing.v2"/>
  <connect from="closing" to="meeting.closing, sample"/>
  <connect from="meeting" to="gate"/>
  <connect from="gate" to="sample.trigger"/>
  <connect from="sample" to="speed"/>
</class>
