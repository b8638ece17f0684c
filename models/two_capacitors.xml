<model name="TwoCapacitors" format="1">
  <doc>An ideal switch joins a charged capacitor to an empty one at t = 1. An impulse of current
    levels their voltages in no time: the electrical twin of a plastic impact, which conserves
    charge and loses energy.</doc>
  <director class="Continuous" stopTime="2"/>
  <property name="C1" value="1.0"/>
  <property name="C2" value="2.0"/>
  <property name="V1" value="3.0"/>
  <property name="V2" value="0.0"/>

  <entity name="close" class="SingleEvent" time="1.0" value="true"/>
  <entity name="switch" class="IdealSwitch" capacitance1="C1" capacitance2="C2"/>
  <entity name="fall" class="Scale" factor="-1/C1"/>
  <entity name="rise" class="Scale" factor="1/C2"/>
  <entity name="v1" class="Integrator" initialState="V1"/>
  <entity name="v2" class="Integrator" initialState="V2"/>
  <entity name="Voltages" class="TimedPlotter" title="Voltages" yLabel="V" legend="v1, v2"/>
  <entity name="Charge" class="TimedPlotter" title="Impulse of current" yLabel="C" legend="charge"/>

  <connect from="close" to="switch.control"/>
  <connect from="v1" to="switch.v1, Voltages"/>
  <connect from="v2" to="switch.v2, Voltages"/>
  <connect from="switch.charge" to="fall, rise, Charge"/>
  <connect from="fall" to="v1.impulse"/>
  <connect from="rise" to="v2.impulse"/>
</model>
