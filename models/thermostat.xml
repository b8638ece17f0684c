<model name="Thermostat" format="1">
  <doc>A hybrid automaton: one temperature, and a flow for each mode. The heater runs until the room
    reaches `warm`, and rests until it has cooled to `cold`.</doc>
  <director class="Continuous" stopTime="30"/>
  <property name="cold" value="18.0"/>
  <property name="warm" value="22.0"/>

  <entity name="Room" class="ModalModel">
    <equations>initial T = cold</equations>
    <state name="heating"><equations>T' = (30 - T)/10</equations></state>
    <state name="cooling"><equations>T' = (10 - T)/10</equations></state>
    <transition from="heating" to="cooling" guard="T >= warm"/>
    <transition from="cooling" to="heating" guard="cold >= T"/>
  </entity>
</model>
