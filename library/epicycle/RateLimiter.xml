<class name="RateLimiter" rising="1.0" falling="-rising" initialOutput="0.0" lag="1e-4">
  <doc>Follows its input, at a rate between `falling` and `rising`. Within those it is behind by the
    short time `lag`.</doc>
  <port name="input" direction="input"/>
  <port name="output" direction="output"/>
  <equations>
    initial output = initialOutput
    output' = min(max((input - output)/lag, falling), rising)
  </equations>
</class>
