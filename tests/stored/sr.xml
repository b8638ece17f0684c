<model name="Doubling">
  <director class="SR" iterations="20" period="0.25"/>
  <entity name="Last" class="NonStrictDelay" initialValue="1"/>
  <entity name="Twice" class="Scale" factor="2"/>
  <entity name="Keep" class="Recorder"/>
  <connect from="Last.output" to="Twice.input, Keep.input"/>
  <connect from="Twice.output" to="Last.input"/>
</model>
