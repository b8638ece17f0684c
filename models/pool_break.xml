<model name="PoolBreak" format="1">
  <doc>The cue ball strikes a rack of 15 that touch, on a table with no pockets. Thirty contacts act
    in one instant, and `policy` says how. `aim` is the angle, in degrees, by which the shot is off
    the middle, and `drag` slows the balls on the cloth.</doc>
  <director class="Continuous" stopTime="4"/>
  <property name="speed" value="6.0"/>
  <property name="aim" value="0.3"/>
  <property name="e" value="0.95"/>
  <property name="cushion" value="0.75"/>
  <property name="drag" value="0.8"/>
  <property name="policy" class="StringParameter" value="hertz"/>
  <property name="r" value="0.028575"/>

  <class name="PoolBall" extends="Disc" mass="0.17" radius="r">
    <entity name="dragX" class="Scale" factor="-drag*mass"/>
    <entity name="dragY" class="Scale" factor="-drag*mass"/>
    <connect from="X.v" to="dragX"/>
    <connect from="Y.v" to="dragY"/>
    <connect from="dragX" to="X.force"/>
    <connect from="dragY" to="Y.force"/>
  </class>
  <entity name="balls" class="Rack" count="16">
    <entity name="ball" class="PoolBall">
      <property name="row" class="Parameter" value="floor((sqrt(abs(8*index - 7)) - 1)/2)"/>
      <property name="seat" class="Parameter" value="index - 1 - row*(row + 2)/2"/>
      <property name="position"
                value="index == 0 ? {0.635, 0.635} : {1.905 + sqrt(3)*r*row, 0.635 + 2*r*seat}"/>
      <property name="velocity"
                value="(index == 0 ? speed : 0)*{cos(aim*pi/180), sin(aim*pi/180)}"/>
    </entity>
  </entity>
  <entity name="contacts" class="DiscArbiter" restitution="e" wallRestitution="cushion"
          policy="$policy"
          walls="{{0, 0, 2.54, 0}, {2.54, 0, 2.54, 1.27}, {2.54, 1.27, 0, 1.27}, {0, 1.27, 0, 0}}"/>
  <entity name="energy" class="AddSubtract"/>
  <entity name="Paths" class="XYPlotter" title="Paths" xLabel="x" yLabel="y" legend="ball{n}"/>
  <entity name="Energy" class="TimedPlotter" title="Total energy" yLabel="J" legend="energy"/>

  <connect from="balls.x" to="contacts.x, Paths.inputX"/>
  <connect from="balls.y" to="contacts.y, Paths.inputY"/>
  <connect from="balls.vx" to="contacts.vx"/>
  <connect from="balls.vy" to="contacts.vy"/>
  <connect from="contacts.impulseX" to="balls.impulseX"/>
  <connect from="contacts.impulseY" to="balls.impulseY"/>
  <connect from="balls.energy" to="energy.plus"/>
  <connect from="energy" to="Energy"/>
</model>
