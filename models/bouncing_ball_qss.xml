<model name="BouncingBallQSS" format="1">
  <doc>The bouncing ball by quantized states. A smooth token carries a whole parabola, so each
    impact is predicted as its root, and nothing is computed in between. The sampler only reads the
    latest token, to draw the curve. The impacts accumulate at t = 12.857, a Zeno point.</doc>
  <director class="QSS" QSSSolver="qss3" stopTime="12.8"/>
  <property name="h" value="10.0"/>
  <property name="g" value="9.8"/>
  <property name="e" value="0.8"/>

  <entity name="gravity" class="SingleEvent" value="-g"/>
  <entity name="v" class="QSSIntegrator"/>
  <entity name="x" class="QSSIntegrator" xInit="h"/>
  <entity name="floor" class="SmoothZeroCrossingDetector" direction="falling"/>
  <entity name="arrival" class="Sampler"/>
  <entity name="once" class="SmoothToDouble"/>
  <entity name="rebound" class="Scale" factor="-(1 + e)"/>
  <entity name="delay" class="MicrostepDelay"/>
  <entity name="clock" class="DiscreteClock" period="0.02"/>
  <entity name="curve" class="Sampler"/>
  <entity name="Height" class="TimedPlotter" title="Height" yLabel="m" legend="height"/>
  <entity name="Impacts" class="TimedPlotter" title="Velocity at each impact" yLabel="m/s" legend="velocity"/>

  <connect from="gravity" to="v.u"/>
  <connect from="v" to="x.u, arrival"/>
  <connect from="x" to="floor, curve"/>
  <connect from="floor" to="arrival.trigger"/>
  <connect from="arrival" to="once"/>
  <connect from="once" to="rebound, Impacts"/>
  <connect from="rebound" to="delay"/>
  <connect from="delay" to="v.impulse"/>
  <connect from="clock" to="curve.trigger"/>
  <connect from="curve" to="Height"/>
</model>
