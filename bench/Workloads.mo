// Some of the benchmark models, for OpenModelica. The size is the parameter n.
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

  model brusselator
    parameter Integer n = 2;
    parameter Real d = (n + 1) ^ 2 / 50;
    Real u[n](start = {1 + sin(6.283185307179586 * i / (n + 1)) for i in 1:n}, each fixed = true);
    Real v[n](each start = 3, each fixed = true);
    Real check = u[div(n, 2) + 1];
  equation
    for i in 1:n loop
      der(u[i]) = 1 + u[i] ^ 2 * v[i] - 4 * u[i] +
        d * ((if i > 1 then u[i - 1] else 1) - 2 * u[i] + (if i < n then u[i + 1] else 1));
      der(v[i]) = 3 * u[i] - u[i] ^ 2 * v[i] +
        d * ((if i > 1 then v[i - 1] else 3) - 2 * v[i] + (if i < n then v[i + 1] else 3));
    end for;
  end brusselator;

  model servo
    parameter Integer n = 2;
    Real i(start = 0, fixed = true), w(start = 0, fixed = true), check(start = 0, fixed = true);
    discrete Real e(start = 0, fixed = true), area(start = 0, fixed = true), u(start = 0, fixed = true);
  equation
    der(i) = 20 * (u - i - 0.5 * w);
    der(w) = 10 * (i - 0.2 * w);
    der(check) = w;
    when sample(0, 0.01) then
      e = 1.5 * sin(time) - check;
      area = pre(area) + (e + pre(e)) * 0.005;
      u = max(-1, min(1, 3 * e + area));
    end when;
  end servo;
end Workloads;
