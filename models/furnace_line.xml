<model name="FurnaceLine" format="1">
  <doc>Parts queue for a furnace, which heats one at a time until it reaches a temperature. The next
    part enters at the instant that the last one leaves, a few microsteps later: the heating is
    switched off and on again with no time between.</doc>
  <director class="Continuous" stopTime="100"/>
  <property name="parts" value="5"/>
  <property name="interval" value="10.0"/>
  <property name="ambient" value="20.0"/>
  <property name="oven" value="1000.0"/>
  <property name="target" value="800.0"/>
  <property name="rate" value="0.1"/>

  <entity name="Line">
    <director class="DE"/>
    <port name="hot" direction="input"/>
    <port name="admitted" direction="output"/>
    <port name="waiting" direction="output"/>
    <port name="finished" direction="output"/>
    <entity name="Parts" class="EntityGenerator" interval="interval" limit="parts"/>
    <entity name="Rack" class="EntityQueue"/>
    <entity name="Furnace" class="EventServer"/>
    <entity name="Store" class="EntitySink"/>
    <connect from="Parts" to="Rack"/>
    <connect from="Rack" to="Furnace"/>
    <connect from="Furnace" to="Store"/>
    <connect from="hot" to="Furnace.done"/>
    <connect from="Furnace.started" to="admitted"/>
    <connect from="Rack.length" to="waiting"/>
    <connect from="Store.arrivals" to="finished"/>
  </entity>

  <entity name="Heating" class="ModalModel">
    <port name="start" direction="input"/>
    <port name="T" direction="output"/>
    <port name="hot" direction="output"/>
    <state name="off">
      <entity name="room" class="Const" value="ambient"/>
      <connect from="room" to="T"/>
    </state>
    <state name="on">
      <entity name="flow" class="Expression" expression="rate*(oven - x)"/>
      <entity name="x" class="Integrator" initialState="ambient"/>
      <connect from="flow" to="x.derivative"/>
      <connect from="x" to="flow.x, T"/>
    </state>
    <transition from="off" to="on" guard="start_isPresent"/>
    <transition from="on" to="off" guard="T >= target" output="hot = true"/>
  </entity>

  <entity name="delay" class="MicrostepDelay"/>
  <entity name="Temperature" class="TimedPlotter" title="Temperature of the part" xLabel="time" legend="T"/>
  <entity name="Counts" class="TimedPlotter" title="Parts" xLabel="time" legend="waiting, admitted, finished"/>

  <connect from="Line.waiting" to="Counts"/>
  <connect from="Line.admitted" to="Heating.start, Counts"/>
  <connect from="Line.finished" to="Counts"/>
  <connect from="Heating.T" to="Temperature"/>
  <connect from="Heating.hot" to="delay"/>
  <connect from="delay" to="Line.hot"/>
</model>
