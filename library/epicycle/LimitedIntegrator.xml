<class name="LimitedIntegrator" initialState="0.0" lower="-Infinity" upper="Infinity">
  <doc>Integrates its input, but stops at `lower` and at `upper` until the input turns back.</doc>
  <port name="input" direction="input"/>
  <port name="output" direction="output"/>
  <equations><![CDATA[
    initial state = min(max(initialState, lower), upper)
    state' = (state >= upper && input > 0) || (state <= lower && input < 0) ? 0 : input
    output = min(max(state, lower), upper)
  ]]></equations>
</class>
