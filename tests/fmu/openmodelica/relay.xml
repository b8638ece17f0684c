<!-- The controller keeps the reading between 0.5 and 0.75. -->
<model name="Relay">
  <director class="Continuous" solver="bdf" errorTolerance="1e-8" stopTime="2"/>
  <entity name="Plant" class="FMU" fmuFile="Stiff.fmu"/>
  <entity name="Controller" class="ModalModel">
    <port name="reading" direction="input"/>
    <port name="u" direction="output"/>
    <state name="cooling" initial="true">
      <director class="Continuous"/>
      <entity name="Off" class="Const" value="0.0"/>
      <connect from="Off" to="u"/>
    </state>
    <state name="heating">
      <director class="Continuous"/>
      <entity name="On" class="Const" value="1.0"/>
      <connect from="On" to="u"/>
    </state>
    <transition from="cooling" to="heating" guard="reading &lt; 0.5"/>
    <transition from="heating" to="cooling" guard="reading > 0.75"/>
  </entity>
  <entity name="Plot" class="TimedPlotter" legend="slow"/>
  <connect from="Plant.fast" to="Controller.reading"/>
  <connect from="Controller.u" to="Plant.u"/>
  <connect from="Plant.slow" to="Plot"/>
</model>
