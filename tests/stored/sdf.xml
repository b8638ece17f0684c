<model name="Words">
  <director class="SDF" iterations="20" period="0.25"/>
  <entity name="Noise" class="Gaussian"/>
  <entity name="Delay" class="SampleDelay" initialOutputs="{0.0, 1.0}"/>
  <entity name="Pairs" class="SequenceToArray" arrayLength="2"/>
  <entity name="Record" class="Expression" expression="{pair = p, name = &quot;n&quot; + iteration}"/>
  <entity name="Keep" class="Recorder"/>
  <connect from="Noise.output" to="Delay.input"/>
  <connect from="Delay.output" to="Pairs.input"/>
  <connect from="Pairs.output" to="Record.p"/>
  <connect from="Record.output" to="Keep.input"/>
</model>
