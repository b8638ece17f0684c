<class name="StickSlip" kinetic="0.1" static="kinetic">
  <doc>Dry friction on a body with the velocity `v`, on which the other forces add up to `applied`.
    While the body slides, `force` is `kinetic` against its motion. When it halts, the event `stop`
    brings it to exact rest, and `force` cancels `applied` until that exceeds `static`. Connect `stop`
    to the `initialState` of the Integrator whose state is `v`.</doc>
  <port name="v" direction="input"/>
  <port name="applied" direction="input"/>
  <port name="force" direction="output"/>
  <port name="stop" direction="output"/>

  <entity name="mode" class="ModalModel">
    <port name="v" direction="input"/>
    <port name="applied" direction="input"/>
    <port name="force" direction="output" type="double"/>
    <port name="halted" direction="output" type="double"/>
    <state name="stuck">
      <entity name="hold" class="Scale" factor="-1"/>
      <connect from="applied" to="hold"/>
      <connect from="hold" to="force"/>
    </state>
    <state name="forward">
      <entity name="drag" class="Const" value="-kinetic"/>
      <connect from="drag" to="force"/>
    </state>
    <state name="backward">
      <entity name="drag" class="Const" value="kinetic"/>
      <connect from="drag" to="force"/>
    </state>
    <transition from="stuck" to="forward" guard="v > 0 || (v >= 0 &amp;&amp; applied > static)"/>
    <transition from="stuck" to="backward" guard="0 > v || (0 >= v &amp;&amp; -applied > static)"/>
    <transition from="forward" to="stuck" guard="0 > v" output="halted = 0.0"/>
    <transition from="backward" to="stuck" guard="v > 0" output="halted = 0.0"/>
  </entity>
  <entity name="delay" class="MicrostepDelay"/>

  <connect from="v" to="mode.v"/>
  <connect from="applied" to="mode.applied"/>
  <connect from="mode.force" to="force"/>
  <connect from="mode.halted" to="delay"/>
  <connect from="delay" to="stop"/>
</class>
