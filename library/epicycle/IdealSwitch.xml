<class name="IdealSwitch" capacitance1="1.0" capacitance2="1.0">
  <doc>A switch between two capacitors at the voltages `v1` and `v2`, which the rest of the circuit
    feeds with the currents `i1` and `i2` (0 if not connected). A true on `control` closes it, and
    a false opens it. On closing, the event `charge` is the impulse of current from 1 to 2 that
    levels the voltages; `current` then keeps them level.</doc>
  <port name="control" direction="input"/>
  <port name="v1" direction="input"/>
  <port name="v2" direction="input"/>
  <port name="i1" direction="input"/>
  <port name="i2" direction="input"/>
  <port name="charge" direction="output"/>
  <port name="current" direction="output"/>
  <property name="series" value="1/(1.0/capacitance1 + 1.0/capacitance2)"/>

  <entity name="zero" class="Const" value="0.0"/>
  <entity name="feed1" class="AddSubtract"/>
  <entity name="feed2" class="AddSubtract"/>
  <entity name="level" class="Expression" expression="series*(v1 - v2)"/>
  <entity name="share" class="Expression" expression="series*(i1/capacitance1 - i2/capacitance2)"/>
  <entity name="mode" class="ModalModel">
    <port name="control" direction="input"/>
    <port name="level" direction="input"/>
    <port name="share" direction="input"/>
    <port name="charge" direction="output" type="double"/>
    <port name="current" direction="output" type="double"/>
    <state name="open">
      <entity name="none" class="Const" value="0.0"/>
      <connect from="none" to="current"/>
    </state>
    <state name="closed">
      <connect from="share" to="current"/>
    </state>
    <transition from="open" to="closed" guard="control" output="charge = level"/>
    <transition from="closed" to="open" guard="!control"/>
  </entity>
  <entity name="delay" class="MicrostepDelay"/>

  <connect from="control" to="mode.control"/>
  <connect from="v1" to="level.v1"/>
  <connect from="v2" to="level.v2"/>
  <connect from="zero, i1" to="feed1.plus"/>
  <connect from="zero, i2" to="feed2.plus"/>
  <connect from="feed1" to="share.i1"/>
  <connect from="feed2" to="share.i2"/>
  <connect from="level" to="mode.level"/>
  <connect from="share" to="mode.share"/>
  <connect from="mode.current" to="current"/>
  <connect from="mode.charge" to="delay"/>
  <connect from="delay" to="charge"/>
</class>
