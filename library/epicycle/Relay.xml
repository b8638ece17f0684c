<class name="Relay" high="0.5" low="-high" onValue="1.0" offValue="0.0" initiallyOn="false">
  <doc>A switch with hysteresis. It sends `onValue` from when its input reaches `high`, and
    `offValue` from when the input falls to `low`.</doc>
  <port name="input" direction="input"/>
  <port name="output" direction="output"/>
  <equations><![CDATA[
    initial was = initiallyOn
    on = input >= high || (was && input > low)
    output = on ? onValue : offValue
    every Infinity: was := on
    when on: was := true
    when !on: was := false
  ]]></equations>
</class>
