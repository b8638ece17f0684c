<model name="CyclicCircuit" format="1">
  <doc>A loop without a delay that is nonetheless constructive. Two units, one that doubles and one
    that adds 1, feed each other through selectors, to give 2(x + 1) or 2x + 1 by turns. Whichever
    way the selectors stand, one of them cuts the loop, so every signal follows from what is
    already known. Compare nonconstructive_collision.xml.</doc>
  <director class="SR" iterations="6" period="1"/>

  <entity name="x" class="Ramp"/>
  <entity name="addFirst" class="Sequence" values="{true, false}" repeat="true"/>
  <entity name="toAdder" class="BooleanMultiplexor"/>
  <entity name="toDoubler" class="BooleanMultiplexor"/>
  <entity name="result" class="BooleanMultiplexor"/>
  <entity name="adder" class="Expression" expression="u + 1"/>
  <entity name="doubler" class="Scale" factor="2"/>
  <entity name="Plot" class="TimedPlotter" title="2(x + 1) and 2x + 1 by turns" legend="x, result"/>

  <connect from="addFirst" to="toAdder.select, toDoubler.select, result.select"/>
  <connect from="x" to="toAdder.trueInput, toDoubler.falseInput, Plot"/>
  <connect from="toAdder" to="adder.u"/>
  <connect from="toDoubler" to="doubler"/>
  <connect from="adder" to="toDoubler.trueInput, result.falseInput"/>
  <connect from="doubler" to="toAdder.falseInput, result.trueInput"/>
  <connect from="result" to="Plot"/>
</model>
