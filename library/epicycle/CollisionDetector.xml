<class name="CollisionDetector" distance="1.0" speedTolerance="1e-9"
       _reads="distance ~ x1.radius + x2.radius">
  <doc>Sends the closing speed v1 - v2 whenever body 1, on the left, is within `distance` of body 2
    and moves toward it. So it sees both an arrival and a touching pair that begins to close. It
    answers in the same microstep. An input that is not connected is 0. Between two bodies,
    `distance` is the sum of their radii.</doc>
  <port name="x1" direction="input"/>
  <port name="v1" direction="input"/>
  <port name="x2" direction="input"/>
  <port name="v2" direction="input"/>
  <port name="speed" direction="output"/>

  <!-- The margin covers the rounding in the positions of bodies that touch. -->
  <entity name="reach" class="Const" value="distance + 1e-12"/>
  <entity name="gap" class="AddSubtract"/>
  <entity name="closing" class="AddSubtract"/>
  <entity name="meeting" class="Expression"
          expression="closing > speedTolerance &amp;&amp; 0 >= gap"/>
  <entity name="gate" class="TrueGate"/>
  <entity name="sample" class="Sampler"/>
  <!-- Ptolemy II's solvers end a step at an arrival only if a detector asks them to. -->
  <entity name="arrival" class="LevelCrossingDetector" direction="falling"
          _refusal="the bodies overlap, or each is on the other's side; move them apart"/>

  <connect from="x2" to="gap.plus"/>
  <connect from="x1, reach" to="gap.minus"/>
  <connect from="v1" to="closing.plus"/>
  <connect from="v2" to="closing.minus"/>
  <connect from="gap" to="meeting.gap, arrival"/>
  <connect from="closing" to="meeting.closing, sample"/>
  <connect from="meeting" to="gate"/>
  <connect from="gate" to="sample.trigger"/>
  <connect from="sample" to="speed"/>
</class>
