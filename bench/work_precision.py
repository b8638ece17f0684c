#!/usr/bin/env python3
"""Print the work that each solver needs for the error that it reaches, on problems with known
answers."""

from __future__ import annotations

import argparse
import json
import math
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple


class Problem(NamedTuple):
    title: str
    stop: float
    states: dict[str, tuple[float, str]]  # initial value and derivative; the first is checked
    answer: float
    solvers: tuple[str, ...]


EXPLICIT = ("ExplicitRK23Solver", "ExplicitRK45Solver", "auto", "dopri5", "rk8pd")
PROBLEMS = [
    # Eccentricity 0.5, from the end of the minor axis, where an error in phase shows in x.
    Problem(
        "Kepler, 10 orbits",
        20 * math.pi,
        {
            "x": (-0.5, "u"),
            "y": (math.sqrt(0.75), "v"),
            "u": (-1.0, "-x/hypot(x, y)^3"),
            "v": (0.0, "-y/hypot(x, y)^3"),
        },
        -0.5,
        (*EXPLICIT, "bdf"),
    ),
    # A constant force toward 0: the period is 4 sqrt(2), and x = 1 - t²/2 at first.
    Problem(
        "Relay, 20 switches",
        40 * math.sqrt(2) + 1,
        {"x": (1.0, "v"), "v": (0.0, "x > 0 ? -1.0 : 1.0")},
        0.5,
        (*EXPLICIT, "bdf"),
    ),
    # The solution is cos t, however large the factor.
    Problem(
        "Stiff, λ = −10⁵",
        10.0,
        {"x": (1.0, "-1e5*(x - cos(time)) - sin(time)")},
        math.cos(10),
        ("ExplicitRK45Solver", "auto", "dopri5", "bdf"),
    ),
]
TOLERANCES = (1e-4, 1e-7, 1e-10)


def model_text(problem: Problem, tolerance: float) -> str:
    settings = f'stopTime="{problem.stop}" errorTolerance="{tolerance}"'
    parts = [f'<director class="Continuous" {settings}/>']
    for name, (initial, rate) in problem.states.items():
        parts += [
            f'<entity name="{name}" class="Integrator" initialState="{initial}"/>',
            f'<entity name="d{name}" class="Expression" expression="{rate}"/>',
            f'<connect from="d{name}.output" to="{name}.derivative"/>',
        ]
        used = [other for other in problem.states if re.search(rf"\b{other}\b", rate)]
        parts += [f'<connect from="{other}.state" to="d{name}.{other}"/>' for other in used]
    parts += [
        f'<entity name="End" class="PeriodicSampler" samplePeriod="{problem.stop}"/>',
        '<entity name="Result" class="Recorder"/>',
        f'<connect from="{next(iter(problem.states))}.state" to="End.input"/>',
        '<connect from="End.output" to="Result.input"/>',
    ]
    return '<model name="M">' + "\n".join(parts) + "</model>"


def cell(program: Path, problem: Problem, solver: str, tolerance: float, folder: Path) -> str:
    (folder / "model.xml").write_text(model_text(problem, tolerance))
    command = [str(program), "run", "model.xml", "--solver", solver, "--quiet"]
    command += ["-o", "result.jsonl", "--stats", "stats.json"]
    if subprocess.run(command, cwd=folder, stderr=subprocess.DEVNULL, check=False).returncode:
        return "fails"
    value = json.loads((folder / "result.jsonl").read_text().splitlines()[-1])["value"]
    stats = json.loads((folder / "stats.json").read_text())
    return f"{abs(value - problem.answer):.0e} in {stats['steps'] + stats['rejected_steps']:,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the epicycle executable")
    program = parser.parse_args().program.resolve()
    titles = ["Problem", "Solver", *(f"Tolerance {t:.0e}" for t in TOLERANCES)]
    print("|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for problem in PROBLEMS:
            for i, solver in enumerate(problem.solvers):
                cells = [cell(program, problem, solver, t, Path(folder)) for t in TOLERANCES]
                print("|", " | ".join(["" if i else problem.title, f"`{solver}`", *cells]), "|")


if __name__ == "__main__":
    main()
