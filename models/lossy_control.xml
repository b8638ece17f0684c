<model name="LossyControl" format="1">
  <doc>An unstable plant, x' = x + u, is controlled over a network. Every `period` the controller
    sends u = -gain*x, and the part `loss` of its packets never arrive; the plant then keeps its last
    input. The run fails if x leaves the range from -`limit` to `limit`.</doc>
  <director class="Continuous" stopTime="20"/>
  <property name="gain" value="4.0"/>
  <property name="loss" value="0.2"/>
  <property name="period" value="0.2"/>
  <property name="limit" value="2.0"/>

  <entity name="x" class="Integrator" initialState="1.0"/>
  <entity name="plant" class="Expression" expression="x + u"/>
  <entity name="sensor" class="PeriodicSampler" samplePeriod="period"/>
  <entity name="controller" class="Scale" factor="-gain"/>
  <entity name="arrives" class="Bernoulli" trueProbability="1 - loss"/>
  <entity name="network" class="BooleanSwitch"/>
  <entity name="actuator" class="ZeroOrderHold" defaultValue="0.0"/>
  <entity name="bounded" class="Assert" expression="limit > abs(x)" message="x has left its range"/>
  <entity name="State" class="TimedPlotter" title="State" legend="x"/>

  <connect from="x" to="plant.x, sensor, State"/>
  <connect from="plant" to="x.derivative"/>
  <connect from="sensor" to="controller, arrives.trigger, bounded.x"/>
  <connect from="controller" to="network.input"/>
  <connect from="arrives" to="network.control"/>
  <connect from="network.trueOutput" to="actuator"/>
  <connect from="actuator" to="plant.u"/>
</model>
