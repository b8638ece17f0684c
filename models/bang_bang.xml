<model name="BangBang" format="1">
  <doc>A driver who knows only full throttle and full brake keeps a car between two speeds. The
    solver finds the time of each switch from the guards.</doc>
  <director class="Continuous" stopTime="40"/>
  <property name="fast" value="30.0"/>
  <property name="slow" value="20.0"/>

  <entity name="driver" class="ModalModel">
    <port name="v" direction="input"/>
    <port name="a" direction="output"/>
    <state name="accelerating">
      <entity name="throttle" class="Const" value="2.0"/>
      <connect from="throttle" to="a"/>
    </state>
    <state name="braking">
      <entity name="brake" class="Const" value="-4.0"/>
      <connect from="brake" to="a"/>
    </state>
    <transition from="accelerating" to="braking" guard="v >= fast"/>
    <transition from="braking" to="accelerating" guard="slow >= v"/>
  </entity>
  <entity name="v" class="Integrator"/>
  <entity name="Car" class="TimedPlotter" title="Speed and acceleration" legend="v, a"/>

  <connect from="v" to="driver.v, Car"/>
  <connect from="driver.a" to="v.derivative, Car"/>
</model>
