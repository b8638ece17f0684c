<model name="AlgebraicLoop" format="1">
  <doc>A source of 1 V feeds a resistor of 1 ohm in series with an element that draws i = v^3. The
    voltage depends on the current and the current on the voltage, with no delay, so an
    AlgebraicLoop director solves for it, by each of its three methods. Substitution diverges on
    v = 1 - v^3, and needs the equation as v = 1/(1 + v^2).</doc>
  <director class="SDF" iterations="1"/>

  <class name="Circuit">
    <director name="solver" class="AlgebraicLoop" errorTolerance="1e-10"/>
    <port name="v" direction="output"/>
    <entity name="law" class="Expression" expression="1 - v^3">
      <port name="v" direction="input" defaultValue="0.0"/>
    </entity>
    <connect from="law" to="law.v, v"/>
  </class>
  <entity name="newton" class="Circuit" solver.method="NewtonRaphson"/>
  <entity name="homotopy" class="Circuit" solver.method="Homotopy"/>
  <entity name="substitution" class="Circuit" solver.method="SuccessiveSubstitution"
          law.expression="1/(1 + v^2)"/>
  <entity name="Voltage" class="SequencePlotter" title="Voltage across the element" yLabel="V"
          legend="Newton, homotopy, substitution"/>

  <connect from="newton, homotopy, substitution" to="Voltage"/>
</model>
