<class name="PeriodicSampler" extends="ptolemy.actor.TypedCompositeActor">
  <doc>Samples a smooth signal once a period. It is silent on a plain signal that has no event just then.</doc>
  <property name="period" value="0.1"/>
  <port name="in" direction="input"/>
  <port name="out" direction="output"/>
  <entity name="DiscreteClock" class="Clock" period="period" offsets="{0.0}" values="{true}"/>
  <entity name="Sampler" class="Sampler"/>
  <connect from="in" to="Sampler.input"/>
  <connect from="DiscreteClock.output" to="Sampler.trigger"/>
  <connect from="Sampler.output" to="out"/>
</class>
