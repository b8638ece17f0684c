<model name="Roots">
  <director class="SDF" iterations="10"/>
  <entity name="Ramp" class="Ramp" init="1.0" step="0.5"/>
  <entity name="Loop">
    <director class="AlgebraicLoop" method="NewtonRaphson" errorTolerance="1e-12"/>
    <port name="u" direction="input"/>
    <port name="v" direction="output"/>
    <entity name="law" class="Expression" expression="u - v^3">
      <port name="v" direction="input" defaultValue="0.0"/>
    </entity>
    <connect from="u" to="law.u"/>
    <connect from="law.output" to="law.v, v"/>
  </entity>
  <entity name="Keep" class="Recorder"/>
  <connect from="Ramp.output" to="Loop.u"/>
  <connect from="Loop.v" to="Keep.input"/>
</model>
