<model name="Bernoulli" format="1">
  <doc>Bernoulli's problem: a disc at speed 1 strikes two that touch, head on. Under poisson and
    hertz it comes back at -0.2, and they leave at 0.6928. Impacts taken one at a time break the
    symmetry: with policy=any, `epicycle explore` finds two outcomes that mirror each other.</doc>
  <director class="Continuous" stopTime="3"/>
  <property name="e" value="1.0"/>
  <property name="policy" class="StringParameter" value="poisson"/>
  <property name="places" value="{{-1 - sqrt(0.75), 0}, {0, 0.5}, {0, -0.5}}"/>

  <entity name="discs" class="Rack" count="3">
    <entity name="disc" class="Disc" position="places(index)" velocity="{index == 0 ? 1 : 0, 0}"/>
  </entity>
  <entity name="contacts" class="DiscArbiter" restitution="e" policy="$policy"/>
  <entity name="energy" class="AddSubtract"/>
  <entity name="Along" class="TimedPlotter" title="Velocities along x" yLabel="m/s" legend="vx{n}"/>
  <entity name="Across" class="TimedPlotter" title="Velocities along y" yLabel="m/s" legend="vy{n}"/>
  <entity name="Energy" class="TimedPlotter" title="Total energy" yLabel="J" legend="energy"/>

  <connect from="discs.x" to="contacts.x"/>
  <connect from="discs.y" to="contacts.y"/>
  <connect from="discs.vx" to="contacts.vx, Along"/>
  <connect from="discs.vy" to="contacts.vy, Across"/>
  <connect from="contacts.impulseX" to="discs.impulseX"/>
  <connect from="contacts.impulseY" to="discs.impulseY"/>
  <connect from="discs.energy" to="energy.plus"/>
  <connect from="energy" to="Energy"/>
</model>
