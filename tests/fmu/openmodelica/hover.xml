<!-- After the second bounce the controller cancels gravity. -->
<model name="Hover">
  <director class="Continuous" solver="dopri5" stopTime="2"/>
  <entity name="Plant" class="ptolemy.actor.lib.fmi.FMUImport" fmuFile="Ball.fmu"/>
  <entity name="Controller" class="ModalModel">
    <port name="bounces" direction="input"/>
    <port name="thrust" direction="output"/>
    <state name="falling" initial="true">
      <director class="Continuous"/>
      <entity name="Off" class="Const" value="0.0"/>
      <connect from="Off" to="thrust"/>
    </state>
    <state name="coasting">
      <director class="Continuous"/>
      <entity name="On" class="Const" value="9.81"/>
      <connect from="On" to="thrust"/>
    </state>
    <transition from="falling" to="coasting" guard="bounces >= 2"/>
  </entity>
  <entity name="Plot" class="TimedPlotter" legend="h"/>
  <connect from="Plant.bounces" to="Controller.bounces"/>
  <connect from="Controller.thrust" to="Plant.thrust"/>
  <connect from="Plant.h" to="Plot"/>
</model>
