#!/usr/bin/env python3
"""Time the Python package beside SciPy's solve_ivp, and beside C. Usage: beside_scipy.py BUILD"""

from __future__ import annotations

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.integrate import solve_ivp

import epicycle

HERE = Path(__file__).resolve().parent
TOLERANCES: Any = {"rtol": 1e-8, "atol": 1e-12}
GRID = 100  # intervals

BALL = """<model name="Ball"><director class="Continuous" stopTime="12"/>
  <property name="e" value="0.8"/>
  <equations>
    x' = v
    v' = -9.8
    initial x = 10
    keep x >= 0: v := -e*v
  </equations></model>"""

ROBERTSON = """<model name="Robertson">
  <director class="Continuous" stopTime="1e7" solver="bdf"/>
  <equations>
    a' = -0.04*a + 1e4*b*c
    b' = 0.04*a - 1e4*b*c - 3e7*b^2
    c' = 3e7*b^2
    initial a = 1
  </equations></model>"""
ROBERTSON_A = 2.076093439016395e-4  # at 1e7, from Hairer and Wanner


def ball_height(now: float) -> float:
    speed = math.sqrt(2 * 9.8 * 10)
    now += speed / 9.8
    while now > 2 * speed / 9.8:
        now -= 2 * speed / 9.8
        speed *= 0.8
    return speed * now - 4.9 * now**2


def scipy_ball(method: str, grid: Any) -> float:
    def floor(now: float, y: Any) -> Any:
        return y[0]

    def rates(now: float, y: Any) -> Any:
        return y[1], -9.8

    vars(floor).update(terminal=True, direction=-1)
    now, state = 0.0, [10.0, 0.0]
    while True:
        times = None if grid is None else grid[grid >= now]
        flight = solve_ivp(rates, (now, 12), state, method, times, events=floor, **TOLERANCES)
        if flight.status != 1:
            return float(flight.y[0, -1])
        now, state = flight.t_events[0][0], [0.0, -0.8 * flight.y_events[0][0, 1]]


def scipy_robertson(method: str, grid: Any) -> float:
    def rates(now: float, y: Any) -> Any:
        a, b, c = y.tolist()
        return -0.04 * a + 1e4 * b * c, 0.04 * a - 1e4 * b * c - 3e7 * b * b, 3e7 * b * b

    def jacobian(now: float, y: Any) -> Any:
        _, b, c = y.tolist()
        return (-0.04, 1e4 * c, 1e4 * b), (0.04, -1e4 * c - 6e7 * b, -1e4 * b), (0, 6e7 * b, 0)

    solution = solve_ivp(rates, (0, 1e7), [1, 0, 0], method, grid, jac=jacobian, **TOLERANCES)
    return float(solution.y[0, -1])


def seconds(work: Callable[[], object]) -> float:
    """The CPU time of one call, in a short batch."""
    began, calls = time.thread_time(), 0
    while (spent := time.thread_time() - began) < 0.02:
        work()
        calls += 1
    return spent / calls


def fastest(timers: list[Callable[[], float]], rounds: int) -> list[float]:
    """They take turns, so that all meet the same load."""
    return [min(times) for times in zip(*([timer() for timer in timers] for _ in range(rounds)))]


def compare(
    xml: str, signal: str, exact: float, theirs: Callable[[str, Any], float], methods: list[str]
) -> None:
    model = epicycle.loads(xml)
    stop = model.run()[signal].time[-1]

    def ours(interval: float | None) -> float:
        return float(model.run(interval=interval, **TOLERANCES)[signal].values[-1])

    works: list[Callable[[], float]] = [partial(ours, stop / GRID), partial(ours, None)]
    for method in methods:
        works += [partial(theirs, method, grid) for grid in (np.linspace(0, stop, GRID + 1), None)]
    times = fastest([partial(seconds, work) for work in works], 9)
    for i, name in enumerate(["Epicycle"] + [f"solve_ivp, {method}" for method in methods]):
        cells = [f"{t * 1e3:.3g} | {t / own:.0f}" for t, own in zip(times[2 * i :], times[:2])]
        error = abs(works[2 * i]() / exact - 1)
        print(f"| {'' if i else model.name} | {name} | {' | '.join(cells)} | {error:.0e} |")


def rerun(build: Path) -> None:
    runs = 100
    model = epicycle.loads(BALL)

    def in_python() -> float:
        began = time.thread_time()
        for i in range(runs):
            model.run(set={"e": 0.8 + 1e-6 * i})["x"].values
        return (time.thread_time() - began) / runs

    with tempfile.TemporaryDirectory() as folder:
        program, ball = f"{folder}/rerun", Path(folder, "ball.xml")
        ball.write_text(BALL)
        linking = [f"-L{build}", f"-Wl,-rpath,{build}", "-lepicycle", "-o", program]
        subprocess.check_call(["cc", "-O2", f"-I{HERE}/../include", f"{HERE}/rerun.c", *linking])
        command = [program, str(ball), "e", str(runs)]
        in_c, own = fastest([lambda: float(subprocess.check_output(command)), in_python], 100)
    print(
        f"\nA rerun of the ball with another parameter takes {in_c * 1e6:.0f} µs in C, and "
        f"{(own - in_c) * 1e6:.0f} µs more in Python, with the arrays of a signal."
    )


def main() -> None:
    print("\n| Model | Solver | On a grid, ms | Ratio | Own samples, ms | Ratio | Error |")
    print("|---" * 7 + "|")
    compare(BALL, "x", ball_height(12), scipy_ball, ["RK45", "DOP853", "LSODA"])
    compare(ROBERTSON, "a", ROBERTSON_A, scipy_robertson, ["BDF", "Radau", "LSODA"])
    rerun(Path(sys.argv[1]).resolve())


if __name__ == "__main__":
    main()
