<class name="IdealDiode">
  <doc>A diode in series with an inductor that carries `current`, in a loop whose other voltages add
    up to `applied`. While it conducts, its `voltage` is 0. When the current turns, the event `stop`
    brings that to exactly 0, and the diode takes all of `applied` until that is positive.</doc>
  <port name="current" direction="input"/>
  <port name="applied" direction="input"/>
  <port name="voltage" direction="output"/>
  <port name="stop" direction="output"/>

  <entity name="mode" class="ModalModel">
    <port name="current" direction="input"/>
    <port name="applied" direction="input"/>
    <port name="voltage" direction="output" type="double"/>
    <port name="turned" direction="output" type="double"/>
    <state name="blocking">
      <connect from="applied" to="voltage"/>
    </state>
    <state name="conducting">
      <entity name="short" class="Const" value="0.0"/>
      <connect from="short" to="voltage"/>
    </state>
    <transition from="blocking" to="conducting" guard="applied > 0 || current > 0"/>
    <transition from="conducting" to="blocking" guard="0 > current" output="turned = 0.0"/>
  </entity>
  <entity name="delay" class="MicrostepDelay"/>

  <connect from="current" to="mode.current"/>
  <connect from="applied" to="mode.applied"/>
  <connect from="mode.voltage" to="voltage"/>
  <connect from="mode.turned" to="delay"/>
  <connect from="delay" to="stop"/>
</class>
