<class name="SampledPID" period="0.1" Kp="1.0" Ki="0.0" Kd="0.0" filter="0.0" lower="-Infinity"
       upper="Infinity">
  <doc>A PID controller that samples the error at `input` every `period`, and holds its output
    between `lower` and `upper`. It uses backward differences; the derivative has a filter with the
    time constant `filter`. The integral stands still while it would push beyond a limit.</doc>
  <port name="input" direction="input"/>
  <port name="output" direction="output"/>
  <equations>
    gain = Ki*period*input
    wanted = Kp*input + integral + gain + Kd*slope
    limited = min(max(wanted, lower), upper)
    every period: slope := (filter*slope + input - last)/(filter + period), last := input;
      output := limited, integral := gain*(wanted - limited) > 0 ? integral : integral + gain
  </equations>
</class>
