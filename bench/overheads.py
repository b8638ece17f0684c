#!/usr/bin/env python3
"""Time what is not simulation: starting, loading and writing. Usage: overheads.py EPICYCLE"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from run import HERE, fastest, heading
from workloads import actor, director, model_text

MILLION_EVENTS = "\n".join(
    [
        '<model name="events">',
        director("SDF", iterations=1_000_000, period=0.001),
        actor("noise", "Uniform", privateSeed="1L"),
        actor("Plot", "TimedPlotter", {"input": "noise.output"}),
        "</model>",
    ]
)


def main() -> None:
    run = [str(Path(sys.argv[1]).resolve()), "run", "--quiet"]
    cases = {
        "Newton's cradle, whole process": [str(HERE.parent / "models" / "newtons_cradle.xml")],
        "Load and start 100,000 actors (springs)": ["large.xml", "--stop-time", "0"],
        "A million random doubles, no output": ["events.xml"],
        "The same to CSV": ["events.xml", "-o", "events.csv"],
        "The same to JSON Lines": ["events.xml", "-o", "events.jsonl"],
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "large.xml").write_text(model_text("springs", 16_667))
        (folder / "events.xml").write_text(MILLION_EVENTS)
        usages = fastest([run + arguments for arguments in cases.values()], folder, 5)
    heading("Case", "CPU s", "MB")
    for case, usage in zip(cases, usages):
        print(f"| {case} | {usage.seconds:.3f} | {usage.megabytes:.0f} |")


if __name__ == "__main__":
    main()
