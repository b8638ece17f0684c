<model name="Pushing" format="1">
  <doc>A force pushes one ball against another. As a series of impacts this would take endless
    events, so a mode treats the two as one body for as long as they press on each other.</doc>
  <director class="Continuous" stopTime="5"/>
  <property name="m1" value="1.0"/>
  <property name="m2" value="1.0"/>
  <property name="force" value="1.0"/>

  <entity name="push" class="Expression" expression="time >= 1 &amp;&amp; 3.5 > time ? force : 0.0"/>
  <entity name="left" class="Ball" mass="m1"/>
  <entity name="right" class="Ball" mass="m2" position="1"/>
  <entity name="gap" class="Expression" expression="x2 - x1 - 1"/>
  <entity name="contact" class="ModalModel">
    <port name="push" direction="input"/>
    <port name="gap" direction="input"/>
    <port name="pressure" direction="output"/>
    <state name="apart">
      <entity name="none" class="Const" value="0.0"/>
      <connect from="none" to="pressure"/>
    </state>
    <state name="together">
      <entity name="share" class="Scale" factor="m2/(m1 + m2)"/>
      <connect from="push" to="share"/>
      <connect from="share" to="pressure"/>
    </state>
    <transition from="apart" to="together" guard="push > 0 &amp;&amp; 1e-9 > gap"/>
    <transition from="together" to="apart" guard="0 >= push"/>
  </entity>
  <entity name="reaction" class="Scale" factor="-1"/>
  <entity name="Velocities" class="TimedPlotter" title="Velocities" yLabel="m/s" legend="v1, v2"/>
  <entity name="Forces" class="TimedPlotter" title="Forces" yLabel="N" legend="push, contact"/>

  <connect from="push" to="left.force, contact.push, Forces"/>
  <connect from="left.x" to="gap.x1"/>
  <connect from="right.x" to="gap.x2"/>
  <connect from="gap" to="contact.gap"/>
  <connect from="contact.pressure" to="right.force, reaction, Forces"/>
  <connect from="reaction" to="left.force"/>
  <connect from="left.v, right.v" to="Velocities"/>
</model>
