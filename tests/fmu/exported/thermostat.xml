<model name="Thermostat">
  <director class="Continuous" stopTime="4"/>
  <property name="power" value="3.0"/>
  <port name="outside" direction="input"/>
  <port name="T" direction="output"/>
  <port name="heats" direction="output"/>

  <entity name="room" class="Integrator"/>
  <entity name="rate" class="Expression" expression="(on ? power : 0) + outside - T"/>
  <entity name="control" class="ModalModel">
    <port name="T" direction="input"/>
    <port name="on" direction="output"/>
    <state name="heating" initial="true">
      <entity name="yes" class="Const" value="true"/>
      <connect from="yes" to="on"/>
    </state>
    <state name="cooling">
      <entity name="no" class="Const" value="false"/>
      <connect from="no" to="on"/>
    </state>
    <transition from="heating" to="cooling" guard="T > 2"/>
    <transition from="cooling" to="heating" guard="1 > T"/>
  </entity>
  <connect from="outside" to="rate.outside"/>
  <connect from="room.state" to="rate.T, control.T, T"/>
  <connect from="control.on" to="rate.on, heats"/>
  <connect from="rate" to="room.derivative"/>
</model>
