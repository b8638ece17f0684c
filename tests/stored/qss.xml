<model name="Quantized">
  <director class="QSS" stopTime="4" QSSSolver="QSS2Fd" absoluteQuantum="1e-3"/>
  <entity name="x" class="QSSIntegrator" xInit="1.0"/>
  <entity name="Minus" class="Scale" factor="-1.0"/>
  <entity name="Plot" class="TimedPlotter"/>
  <connect from="x.q" to="Minus.input, Plot.input"/>
  <connect from="Minus.output" to="x.u"/>
</model>
