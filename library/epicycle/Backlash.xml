<class name="Backlash" play="1.0" initialOutput="0.0" lag="1e-4">
  <doc>A coupling with `play` between its sides: the output stays put until the input is half of that
    away, and is then dragged along. When the input turns, the output stays where it was the short
    time `lag` before.</doc>
  <port name="input" direction="input"/>
  <port name="output" direction="output"/>
  <equations>
    initial resting = initialOutput
    output = min(max(resting, input - play/2), input + play/2)
    resting' = (output - resting)/lag
  </equations>
</class>
