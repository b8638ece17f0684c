<model name="DiodeLC" format="1">
  <doc>A charged capacitor, an inductor and an ideal diode in a loop. The current makes half a sine
    wave, which reverses the capacitor's voltage; then the diode blocks for ever.</doc>
  <director class="Continuous" stopTime="8" maxStepSize="0.1"/>
  <property name="L" value="1.0"/>
  <property name="C" value="1.0"/>
  <property name="v0" value="1.0"/>

  <entity name="i" class="Integrator"/>
  <entity name="v" class="Integrator" initialState="v0"/>
  <entity name="inductor" class="Expression" expression="(v - drop)/L"/>
  <entity name="capacitor" class="Expression" expression="-i/C"/>
  <entity name="diode" class="IdealDiode"/>
  <entity name="Circuit" class="TimedPlotter" title="Current and capacitor voltage" legend="i, v"/>

  <connect from="i" to="capacitor.i, diode.current, Circuit"/>
  <connect from="v" to="inductor.v, diode.applied, Circuit"/>
  <connect from="diode.voltage" to="inductor.drop"/>
  <connect from="diode.stop" to="i.initialState"/>
  <connect from="inductor" to="i.derivative"/>
  <connect from="capacitor" to="v.derivative"/>
</model>
