<model name="BouncingBallModal" format="1">
  <doc>A ball and a wall within a mode, which gives way to rest once a rebound is slower than
    `slowest`.</doc>
  <director class="Continuous" stopTime="15"/>
  <property name="h" value="10.0"/>
  <property name="g" value="9.8"/>
  <property name="e" value="0.8"/>
  <property name="slowest" value="0.01"/>

  <entity name="Ball" class="ModalModel" _figure="ball y=x vy=v; wall y=0">
    <port name="x" direction="output"/>
    <port name="v" direction="output"/>
    <port name="bump" direction="output"/>
    <state name="flying">
      <entity name="ball" class="Ball" position="h" acceleration="-g" _figure=""/>
      <entity name="floor" class="Wall" radius="0" restitution="e" _figure=""/>
      <connect from="ball.x" to="floor.x, x"/>
      <connect from="ball.v" to="floor.v, v"/>
      <connect from="floor" to="ball.impulse, bump"/>
    </state>
    <state name="resting">
      <entity name="zero" class="Const" value="0.0"/>
      <connect from="zero" to="x, v"/>
    </state>
    <transition from="flying" to="resting" guard="bump_isPresent &amp;&amp; slowest > abs(v)"/>
  </entity>
  <entity name="Height" class="TimedPlotter" title="Height" yLabel="m" legend="height"/>
  <entity name="Velocity" class="TimedPlotter" title="Velocity" yLabel="m/s" legend="velocity"/>

  <connect from="Ball.x" to="Height"/>
  <connect from="Ball.v" to="Velocity"/>
</model>
