#!/usr/bin/env python3
"""Time Epicycle beside C written by hand for each model, and compare their answers."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from workloads import model_text

HERE = Path(__file__).resolve().parent


class Workload(NamedTuple):
    name: str
    size: int
    accurate: str | None = None  # the accurate solver to time as well
    tightening: float = 1e-4  # of the C program's tolerances, for the reference answer
    modelica: tuple[float, float] | None = None  # stop time (0: the size) and tolerance
    agreement: float = 1e-6  # between Epicycle's own solver and C, relative
    statistic: str | None = None  # the line of the summary to check, in place of a signal
    quantized: tuple[int, ...] = ()  # the sizes from which it is also scaled under auto and qss2


WORKLOADS = [
    Workload("lorenz", 5000, "dopri5", modelica=(0, 1e-9)),
    Workload("springs", 500, "dopri5", modelica=(20, 1e-6)),
    Workload("balls", 200, "dopri5", modelica=(15, 1e-6), quantized=(200, 2000)),
    Workload("cradle", 200, "dopri5"),
    Workload("thermostats", 200, "dopri5", modelica=(100, 1e-6), quantized=(200,)),
    Workload("queues", 1000),
    Workload("entities", 1_000_000, statistic="meanAge", agreement=2e-6),
    Workload("ring", 2000),
    # The C program is textbook QSS2, which Ptolemy II's differs from at the size of the quantum.
    Workload("diffusion", 2000, "qss2", tightening=1e-2, agreement=1e-3),
]


class Everyday(NamedTuple):
    name: str
    size: int
    target: float  # in times the C program's time
    agreement: float  # with the C program at a hundredth of its tolerance, relative
    modelica: tuple[float, float] | None = None


EVERYDAY = [
    Everyday("brusselator", 1000, 3, 1e-4, (10, 1e-6)),
    Everyday("rod", 100_000, 3, 1e-5),
    Everyday("delay", 300_000, 3, 1e-3),
    Everyday("buck", 120_000, 5, 1e-5),
    Everyday("servo", 500_000, 3, 1e-5, (5000, 1e-6)),
    Everyday("nbody", 210, 10, 1e-6),
    Everyday("nbody_equations", 210, 4, 1e-6),
    Everyday("neurons", 500, 1.5, 1e-6),
    Everyday("statespace", 150, 1.5, 1e-6),
]


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measure(command: list[str], folder: Path) -> Usage:
    """The CPU time and peak memory of a whole process, with its children."""
    # A direct child would report this script's own peak memory, so GNU time stands between.
    with tempfile.TemporaryFile("w+") as output, tempfile.NamedTemporaryFile("r") as peak:
        timed = ["time", "-f", "%M", "-o", peak.name, *command]
        process = subprocess.Popen(timed, stdout=output, cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{' '.join(command)} exited with {process.returncode}")
        output.seek(0)
        return Usage(usage.ru_utime + usage.ru_stime, int(peak.read()) / 1024, output.read())


def fastest(commands: list[list[str]], folder: Path, repeats: int) -> list[Usage]:
    """Takes the commands in turn, so that noise falls on all alike."""
    rounds = [[measure(command, folder) for command in commands] for _ in range(repeats)]
    return [min(usages) for usages in zip(*rounds)]


def answer_of_c(w: Workload | Everyday, output: str) -> tuple[float, float]:
    """The time and value to check: the last sample, or the first where there is chaos."""
    time, value = output.splitlines()[0 if w.name == "lorenz" else -1].split()
    return float(time), float(value)


def answer_at(time: float, trace: Path) -> float:
    events = map(json.loads, trace.read_text().splitlines())
    return float(next(e["value"] for e in events if abs(e["time"] - time) < 1e-6))


def time_modelica(w: Workload | Everyday, folder: Path) -> str:
    if not w.modelica or not shutil.which("omc"):
        return ""
    stop, tolerance = w.modelica
    # conda-forge's omc names a compiler that it does not bring.
    (folder / "build.mos").write_text(
        'setCompiler("cc"); setCXXCompiler("c++");\n'
        f'loadFile("{HERE}/Workloads.mo");\n'
        f'loadString("model M = Workloads.{w.name}(n={w.size});");\n'
        f"buildModel(M, stopTime={stop or w.size}, tolerance={tolerance}, numberOfIntervals=500,"
        ' variableFilter="check"); getErrorString();\n'
    )
    (folder / "M").unlink(missing_ok=True)
    build = measure(["omc", "build.mos"], folder)
    if not (folder / "M").exists():
        return "did not build"
    solvers = (["-s=dassl"], ["-s=gbode", "-gbm=dopri45"])
    seconds = min(measure(["./M", *solver], folder).seconds for solver in solvers)
    return f"{build.seconds:.1f} + {seconds:.2f}"


def epicycle_command(program: str, solver: str | None) -> list[str]:
    command = [program, "run", "model.xml", "--quiet", "-o", f"{solver or 'own'}.jsonl"]
    return command + ["--solver", solver] if solver else command


def prepare(name: str, size: int, program: str, folder: Path) -> list[str]:
    """Writes the model and builds the C program. Returns the command that runs that."""
    (folder / "model.xml").write_text(model_text(name, size))
    source = HERE / "by_hand" / f"{name.removesuffix('_equations')}.c"
    build = [os.environ.get("CC", "cc"), "-O2", "-o", "by_hand", str(source)]
    if "stiff.h" in source.read_text():
        build += (Path(program).parent / "sundials.flags").read_text().split()
    measure(build + ["-lm"], folder)
    return ["./by_hand", str(size)]


def compare_everyday(w: Everyday, program: str, folder: Path, repeats: int) -> bool:
    by_hand = prepare(w.name, w.size, program, folder)
    c, own = fastest([by_hand, epicycle_command(program, None)], folder, repeats)
    time, exact = answer_of_c(w, measure(by_hand + ["0.01"], folder).output)
    got = answer_at(time, folder / "own.jsonl")
    agrees = abs(got - exact) <= w.agreement * abs(exact)
    cells = [f"{w.name} {w.size}", f"{c.seconds:.3f}"]
    cells += [f"{own.seconds:.3f} ({own.seconds / c.seconds:.1f}×)", f"{w.target}×"]
    cells += [f"{own.megabytes:.0f}", "yes" if agrees else f"NO: {got} against {exact}"]
    cells += [f"{abs(answer_of_c(w, c.output)[1] - exact):.0e}, {abs(got - exact):.0e}"]
    print("|", " | ".join(cells + [time_modelica(w, folder)]), "|", flush=True)
    return agrees


def compare(w: Workload, program: str, folder: Path, repeats: int) -> bool:
    by_hand = prepare(w.name, w.size, program, folder)
    solvers = [None, w.accurate] if w.accurate else [None]
    commands = [by_hand] + [epicycle_command(program, solver) for solver in solvers]
    if w.statistic:
        commands[1].remove("--quiet")
    c, own, *accurate = fastest(commands, folder, repeats)

    time, expected = answer_of_c(w, c.output)
    if w.statistic:
        got = float(own.output.split(w.statistic)[1].split()[0])
    else:
        got = answer_at(time, folder / "own.jsonl")
    agrees = abs(got - expected) <= w.agreement * abs(expected)
    cells = [f"{w.name} {w.size}", f"{c.seconds:.3f}"]
    cells += [f"{own.seconds:.3f} ({own.seconds / c.seconds:.1f}×)"]
    cells += ["yes" if agrees else f"NO: {got} against {expected}"]
    if accurate:
        size = 10 if w.name == "lorenz" else w.size
        reference = measure(["./by_hand", str(size), str(w.tightening)], folder)
        exact = answer_of_c(w, reference.output)[1]
        error = abs(answer_at(time, folder / f"{w.accurate}.jsonl") - exact)
        seconds = accurate[0].seconds
        cells += [f"`{w.accurate}` {seconds:.3f} ({seconds / c.seconds:.1f}×)"]
        cells += [f"{abs(got - exact):.0e} → {error:.0e}"]
    cells += [""] * (6 - len(cells)) + [time_modelica(w, folder)]
    print("|", " | ".join(cells), "|", flush=True)
    return agrees


def scale(name: str, least: int, solver: str | None, program: str, folder: Path) -> None:
    cells = [f"{name}, `{solver}`" if solver else name]
    for size in (least, 10 * least):
        (folder / "model.xml").write_text(model_text(name, size))
        usage = measure(epicycle_command(program, solver) + ["--stats", "stats.json"], folder)
        load = json.loads((folder / "stats.json").read_text())["load_seconds"]
        cells += [f"{size:,}", f"{load:.3f}", f"{usage.seconds:.2f}", f"{usage.megabytes:.0f}"]
    print("|", " | ".join(cells), "|", flush=True)


def heading(*titles: str) -> None:
    print("\n|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the epicycle executable")
    parser.add_argument("names", nargs="*", help="only these workloads")
    parser.add_argument("--repeats", type=int, default=5, help="the fastest run counts")
    parser.add_argument("--scale", action="store_true", help="time and memory at 10 times the size")
    options = parser.parse_intermixed_args()
    program = str(options.program.resolve())
    tuned = [w for w in WORKLOADS if not options.names or w.name in options.names]
    everyday = [w for w in EVERYDAY if not options.names or w.name in options.names]
    agreed = True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.scale:
            heading("Workload", *["Size", "Load s", "CPU s", "MB"] * 2)
            for w in tuned:
                scale(w.name, w.size, None, program, folder)
                for size in w.quantized:
                    scale(w.name, size, "auto", program, folder)
                    scale(w.name, size, "qss2", program, folder)
            for e in everyday:
                scale(e.name, e.size // 10, None, program, folder)
            return 0
        modelica = "OpenModelica: build + run"
        if tuned:
            heading(
                *("Workload", "C", "Model's own solver", "Same answer", "Accurate solver"),
                *("Error, own → accurate", modelica),
            )
        for w in tuned:
            agreed &= compare(w, program, folder, options.repeats)
        if everyday:
            heading(
                *("Workload", "C", "Epicycle", "Target", "MB", "Same answer"),
                *("Error: C, Epicycle", modelica),
            )
        for e in everyday:
            agreed &= compare_everyday(e, program, folder, options.repeats)
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
