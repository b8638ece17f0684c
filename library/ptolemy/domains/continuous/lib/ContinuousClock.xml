<class name="ContinuousClock" extends="ptolemy.actor.TypedCompositeActor">
  <doc>A periodic, piecewise constant signal: it takes values(i) at offsets(i) into each period.</doc>
  <property name="period" value="2.0"/>
  <property name="offsets" value="{0.0, 1.0}"/>
  <property name="values" value="{1, 0}"/>
  <property name="defaultValue" value="0.0"/>
  <property name="stopTime" value="Infinity"/>
  <property name="stopTimeIsLocal" value="false"/>
  <port name="output" direction="output"/>

  <entity name="DiscreteClock" class="ptolemy.actor.lib.DiscreteClock" period="period"
          offsets="offsets" values="values" stopTime="stopTime" stopTimeIsLocal="stopTimeIsLocal"/>
  <entity name="ZeroOrderHold" class="ZeroOrderHold" defaultValue="defaultValue"/>
  <connect from="DiscreteClock.output" to="ZeroOrderHold.input"/>
  <connect from="ZeroOrderHold.output" to="output"/>
</class>
