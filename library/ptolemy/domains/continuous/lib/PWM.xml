<class name="PWM" extends="ptolemy.actor.TypedCompositeActor">
  <doc>Ptolemy II's PWM, whose carrier shifts when dutyCycle changes.</doc>
  <director name="Continuous Director" class="Continuous"/>
  <property name="outputLevel" value="1.0"/>
  <property name="frequency" value="1000.0"/>
  <property name="dutyCycle" class="ptolemy.actor.parameters.PortParameter" value="0.1"/>
  <port name="output" direction="output"/>

  <entity name="Controller" class="ModalModel">
    <port name="out" direction="output"/>
    <state name="start" initial="true"/>
    <state name="on"/>
    <state name="off"/>
    <transition from="start" to="on" output="out = outputLevel"/>
    <transition from="on" to="off" guard="timeout(dutyCycle/frequency)" output="out = 0.0"/>
    <transition from="off" to="on" guard="timeout((1.0-dutyCycle)/frequency)"
                output="out = outputLevel"/>
  </entity>
  <entity name="ZeroOrderHold" class="ZeroOrderHold"/>
  <connect from="Controller.out" to="ZeroOrderHold.input"/>
  <connect from="ZeroOrderHold.output" to="output"/>
</class>
