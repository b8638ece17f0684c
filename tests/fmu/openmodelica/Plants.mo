model Ball "A bouncing ball that can be pushed upward"
  parameter Real e = 0.7;
  input Real thrust(start = 0);
  output Real h(start = 1, fixed = true);
  output Integer bounces(start = 0, fixed = true);
  Real v(start = 0, fixed = true);
equation
  der(h) = v;
  der(v) = thrust - 9.81;
  when h <= 0 then
    reinit(v, -e*pre(v));
    bounces = pre(bounces) + 1;
  end when;
end Ball;

model Stiff "A slow lag, read through a sensor that is 100000 times faster"
  input Real u(start = 0);
  output Real slow(start = 1, fixed = true);
  output Real fast(start = 1, fixed = true);
equation
  der(slow) = u - slow;
  der(fast) = 1e5*(slow - fast);
end Stiff;
