<!-- A sampled sine wave: each firing advances the angle by one sample's worth.
     Saved models restate the names of the director, the ramp and the last relation. -->
<class name="Sinewave" extends="ptolemy.actor.TypedCompositeActor">
  <doc>Sends the next sample of a sine wave at each firing.</doc>
  <property name="SDF Director" class="ptolemy.domains.sdf.kernel.SDFDirector">
    <property name="iterations" value="0"/>
  </property>
  <property name="samplingFrequency" value="8000.0"/>
  <property name="frequency" class="ptolemy.actor.parameters.PortParameter" value="440.0"/>
  <property name="phase" class="ptolemy.actor.parameters.PortParameter" value="0.0"/>
  <port name="output" direction="output"/>

  <entity name="Ramp" class="ptolemy.actor.lib.Ramp" step="frequency*2*PI/samplingFrequency"/>
  <entity name="Const" class="ptolemy.actor.lib.Const" value="phase"/>
  <entity name="AddSubtract" class="ptolemy.actor.lib.AddSubtract"/>
  <entity name="TrigFunction" class="ptolemy.actor.lib.TrigFunction" function="sin"/>

  <connect from="Ramp.output" to="AddSubtract.plus"/>
  <connect from="Const.output" to="AddSubtract.plus"/>
  <connect from="AddSubtract.output" to="TrigFunction.input"/>
  <relation name="relation3"/>
  <link port="TrigFunction.output" relation="relation3"/>
  <link port="output" relation="relation3"/>
</class>
