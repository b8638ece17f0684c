<!-- A sine wave of the current time. The trigger only causes firings, so it leads nowhere inside.
     Saved models restate the name of the director. -->
<class name="TriggeredSinewave" extends="ptolemy.actor.TypedCompositeActor">
  <doc>Sends magnitude * sin(2 pi frequency t + phase) at each firing, t being the time.</doc>
  <property name="SDF Director" class="ptolemy.domains.sdf.kernel.SDFDirector">
    <property name="iterations" value="0"/>
  </property>
  <property name="magnitude" value="1.0"/>
  <property name="frequency" class="ptolemy.actor.parameters.PortParameter" value="1.0"/>
  <property name="phase" class="ptolemy.actor.parameters.PortParameter" value="0.0"/>
  <port name="output" direction="output"/>
  <port name="trigger" direction="input" multiport="true"/>

  <entity name="CurrentTime" class="ptolemy.actor.lib.CurrentTime" useLocalTime="true"/>
  <entity name="Frequency" class="ptolemy.actor.lib.Scale" factor="frequency*2.0*PI"/>
  <entity name="Phase" class="ptolemy.actor.lib.Const" value="phase"/>
  <entity name="Add" class="ptolemy.actor.lib.AddSubtract"/>
  <entity name="Sin" class="ptolemy.actor.lib.TrigFunction" function="sin"/>
  <entity name="Magnitude" class="ptolemy.actor.lib.Scale" factor="magnitude"/>

  <connect from="CurrentTime.output" to="Frequency.input"/>
  <connect from="Frequency.output" to="Add.plus"/>
  <connect from="Phase.output" to="Add.plus"/>
  <connect from="Add.output" to="Sin.input"/>
  <connect from="Sin.output" to="Magnitude.input"/>
  <connect from="Magnitude.output" to="output"/>
</class>
