<model name="CruiseControl" format="1">
  <doc>A sampled PI controller makes a car follow a speed profile, with an engine and brakes of limited
    force. To follow a measured drive cycle, put a Replay in place of the profile.</doc>
  <director class="Continuous" stopTime="100"/>
  <property name="mass" value="1200.0"/>
  <property name="drag" value="0.4"/>

  <equations>
    wanted = lookup({0, 10, 50, 55}, {0, 25, 25, 10}, time)
    error = wanted - v
    v' = (force - drag*v*abs(v))/mass
  </equations>
  <entity name="driver" class="SampledPID" Kp="1500" Ki="400" lower="-5000" upper="2000"/>
  <entity name="Speed" class="TimedPlotter" title="Speed" yLabel="m/s" legend="wanted, v"/>
  <entity name="Force" class="TimedPlotter" title="Force" yLabel="N" legend="force"/>

  <connect from="error" to="driver"/>
  <connect from="driver" to="force, Force"/>
  <connect from="wanted, v" to="Speed"/>
</model>
