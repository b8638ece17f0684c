// Four of the benchmark models, for OpenModelica. The size is the parameter n.
package Workloads
  function scattered
    input Integer i;
    input Real low, high;
    output Real x = low + (high - low) * mod(i * 0.6180339887498949, 1);
  end scattered;

  model lorenz
    parameter Integer n = 2;
    Real check(start = 1, fixed = true), y(start = 1, fixed = true), z(start = 1, fixed = true);
  equation
    der(check) = 10 * (y - check);
    der(y) = check * (28 - z) - y;
    der(z) = check * y - 8 / 3 * z;
  end lorenz;

  model springs
    parameter Integer n = 2;
    Real x[n](start = {scattered(i, -0.1, 0.1) for i in 1:n}, each fixed = true);
    Real v[n](each start = 0, each fixed = true), d[n], f[n];
    Real check = x[1];
  equation
    for i in 1:n loop
      d[i] = x[i] - (if i > 1 then x[i - 1] else 0);
      f[i] = 100 * d[i] + 50 * d[i] ^ 3;
      der(x[i]) = v[i];
      der(v[i]) = (if i < n then f[i + 1] else 0) - f[i] - 0.05 * v[i];
    end for;
  end springs;

  model balls
    parameter Integer n = 2;
    Real x[n](start = {scattered(i, 1, 4) for i in 1:n}, each fixed = true);
    Real v[n](each start = 0, each fixed = true);
    Real check = sum(x);
  equation
    for i in 1:n loop
      der(x[i]) = v[i];
      der(v[i]) = -9.81;
      when x[i] < 0 then
        reinit(v[i], -0.95 * pre(v[i]));
      end when;
    end for;
  end balls;

  model thermostats
    parameter Integer n = 2;
    parameter Real gain[n] = {scattered(i, 0.1, 0.3) for i in 1:n};
    Real T[n](each start = 20, each fixed = true);
    discrete Real target[n](each start = 30, each fixed = true);
    Real check = sum(T);
  equation
    for i in 1:n loop
      der(T[i]) = gain[i] * (target[i] - T[i]);
      when {T[i] > 22, T[i] < 18} then
        target[i] = if T[i] > 20 then 10 else 30;
      end when;
    end for;
  end thermostats;
end Workloads;
