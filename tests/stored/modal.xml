<model name="Thermostat">
  <director class="Continuous" stopTime="4"/>
  <entity name="Room" class="ModalModel">
    <port name="y" direction="output"/>
    <state name="heating" initial="true">
      <entity name="x" class="Integrator"/>
      <entity name="rate" class="Expression" expression="3 - x"/>
      <connect from="x.state" to="rate.x, y"/>
      <connect from="rate.output" to="x.derivative"/>
    </state>
    <state name="cooling">
      <entity name="x" class="Integrator"/>
      <entity name="rate" class="Expression" expression="-x"/>
      <connect from="x.state" to="rate.x, y"/>
      <connect from="rate.output" to="x.derivative"/>
    </state>
    <transition from="heating" to="cooling" guard="y > 2" set="cooling.x.initialState = y"/>
    <transition from="cooling" to="heating" guard="1 > y" set="heating.x.initialState = y"/>
  </entity>
  <entity name="Plot" class="TimedPlotter"/>
  <connect from="Room.y" to="Plot.input"/>
</model>
