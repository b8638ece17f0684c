<class name="ContinuousSinewave" extends="ptolemy.actor.TypedCompositeActor">
  <doc>A sine wave in continuous time; the frequency is in hertz and the phase in radians.</doc>
  <director name="Continuous Director" class="Continuous" maxStepSize="1.0/(10.0 * frequency)"/>
  <property name="magnitude" value="1.0"/>
  <property name="frequency" class="ptolemy.actor.parameters.PortParameter" value="1.0"/>
  <property name="phase" class="ptolemy.actor.parameters.PortParameter" value="0.0"/>
  <port name="output" direction="output"/>

  <entity name="CurrentTime" class="ptolemy.actor.lib.CurrentTime"/>
  <entity name="Frequency" class="Scale" factor="frequency * 2.0 * PI"/>
  <entity name="Phase" class="Const" value="phase"/>
  <entity name="Add" class="AddSubtract"/>
  <entity name="Sin" class="TrigFunction" function="sin"/>
  <entity name="Magnitude" class="Scale" factor="magnitude"/>
  <connect from="CurrentTime.output" to="Frequency.input"/>
  <connect from="Frequency.output" to="Add.plus"/>
  <connect from="Phase.output" to="Add.plus"/>
  <connect from="Add.output" to="Sin.input"/>
  <connect from="Sin.output" to="Magnitude.input"/>
  <connect from="Magnitude.output" to="output"/>
</class>
