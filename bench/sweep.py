#!/usr/bin/env python3
"""Time 10,000 runs of the modal bouncing ball, on one thread and on two."""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from pathlib import Path

from run import HERE, heading, measure

MODEL = HERE.parent / "models" / "bouncing_ball_modal.xml"
DESIGN = ["--vary", "e=0.5:0.004:0.896", "--vary", "h=normal(10,1)", "--runs", "100"]
MOST_SECONDS, LEAST_SPEED_UP = 2.0, 1.8


def sweep(program: str, jobs: int, folder: Path) -> tuple[float, float, float]:
    """Wall time, CPU time and peak memory."""
    command = [program, "sweep", str(MODEL), *DESIGN, "--jobs", str(jobs), "-q"]
    began = time.perf_counter()
    usage = measure(command + ["-o", f"{jobs}.csv"], folder)
    return time.perf_counter() - began, usage.seconds, usage.megabytes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the epicycle executable")
    parser.add_argument("--repeats", type=int, default=5, help="the fastest run counts")
    options = parser.parse_args()
    program = str(options.program.resolve())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rounds = [[sweep(program, jobs, folder) for jobs in (1, 2)] for _ in range(options.repeats)]
        tables = {(folder / f"{jobs}.csv").read_text() for jobs in (1, 2)}
    one, two = (min(timings) for timings in zip(*rounds))
    heading("Threads", "Wall s", "CPU s", "MB", "Speed-up")
    for jobs, (wall, cpu, megabytes) in ((1, one), (2, two)):
        print(f"| {jobs} | {wall:.2f} | {cpu:.2f} | {megabytes:.0f} | {one[0] / wall:.2f} |")
    is_whole = [t.count(",ok,") for t in tables] == [10_000]
    checks = {
        "one table of 10,000 good rows": is_whole,
        f"under {MOST_SECONDS} s on two threads": two[0] < MOST_SECONDS,
        f"a speed-up of at least {LEAST_SPEED_UP}": one[0] >= LEAST_SPEED_UP * two[0],
    }
    for claim, holds in checks.items():
        print(f"{claim}: {'yes' if holds else 'NO'}")
    return 0 if is_whole else 1


if __name__ == "__main__":
    sys.exit(main())
