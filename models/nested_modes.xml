<model name="NestedModes" format="1">
  <doc>An oven with modes three levels deep, each under the director that suits it. It heats by
    T' = 2 - T from 0 to 1.5 (Continuous), vents at the rate 0.5 down to 0.5 (QSS), beeps three
    times (DE), and starts afresh by a reset transition. A pause from t = 1 to 2 ends by a history
    transition, so the heating goes on where it stopped.</doc>
  <director class="Continuous" stopTime="10" maxStepSize="0.1"/>

  <entity name="button" class="DiscreteClock" period="Infinity" offsets="{1.0, 2.0}" values="{1, 1}"/>
  <entity name="oven" class="ModalModel">
    <port name="button" direction="input"/>
    <port name="T" direction="output" type="double"/>
    <port name="beeps" direction="output" type="int"/>
    <state name="running">
      <state name="heating">
        <director class="Continuous"/>
        <entity name="rate" class="Expression" expression="2 - x"/>
        <entity name="x" class="Integrator"/>
        <connect from="rate" to="x.derivative"/>
        <connect from="x" to="rate.x, T"/>
      </state>
      <state name="cooling">
        <state name="venting">
          <director class="QSS" startTime="0" absoluteQuantum="0.125"/>
          <entity name="rate" class="SingleEvent" value="-0.5"/>
          <entity name="x" class="QSSIntegrator" xInit="1.5"/>
          <entity name="clock" class="DiscreteClock" period="0.25"/>
          <entity name="sample" class="Sampler"/>
          <entity name="plain" class="SmoothToDouble"/>
          <connect from="rate" to="x.u"/>
          <connect from="x" to="sample"/>
          <connect from="clock" to="sample.trigger"/>
          <connect from="sample" to="plain"/>
          <connect from="plain" to="T"/>
        </state>
        <state name="beeping">
          <director class="DE" startTime="0"/>
          <entity name="clock" class="DiscreteClock" period="0.25"/>
          <entity name="count" class="Ramp" init="1"/>
          <connect from="clock" to="count.trigger"/>
          <connect from="count" to="beeps"/>
        </state>
        <transition from="venting" to="beeping" guard="0.501 > T"/>
      </state>
      <transition from="heating" to="cooling" guard="T >= 1.5"/>
      <transition from="cooling" to="heating" guard="beeps == 3"/>
    </state>
    <state name="paused"/>
    <transition from="running" to="paused" guard="button_isPresent"/>
    <transition from="paused" to="running" guard="button_isPresent" history="true"/>
  </entity>
  <entity name="Oven" class="TimedPlotter" title="Temperature and beeps" legend="T, beeps"/>

  <connect from="button" to="oven.button"/>
  <connect from="oven.T, oven.beeps" to="Oven"/>
</model>
