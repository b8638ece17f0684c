<class name="FilteredPID" Kp="1.0" Ki="0.0" Kd="0.0" filter="0.01" lower="-Infinity" upper="Infinity"
       tracking="1.0">
  <doc>A continuous PID controller, whose `input` is the error. The derivative has a first-order
    filter with the time constant `filter`. The output stays between `lower` and `upper`, and while
    it is limited the integral is led back with the time constant `tracking`.</doc>
  <port name="input" direction="input"/>
  <port name="output" direction="output"/>
  <equations>
    slope = Kd == 0 ? 0 : (input - filtered)/filter
    filtered' = slope
    wanted = Kp*input + integral + Kd*slope
    output = min(max(wanted, lower), upper)
    integral' = Ki == 0 ? 0 : Ki*input + (output - wanted)/tracking
  </equations>
</class>
