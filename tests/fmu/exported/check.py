"""FMPy validates exported FMUs and runs them to their closed forms. Usage: check.py EPICYCLE"""
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import fmpy
import numpy
from fmpy.validation import validate_fmu


def expect(got: float, wanted: float) -> None:
    assert abs(got - wanted) < 1e-6, f"{got} is not {wanted}"


def height(time: float, h: float, e: float) -> float:
    speed = math.sqrt(20 * h)
    time += speed / 10
    while time > speed / 5:
        time -= speed / 5
        speed *= e
    return speed * time - 5 * time**2


def temperature(time: float) -> float:
    if time < math.log(3):
        return 3 - 3 * math.exp(-time)
    turns, time = divmod(time - math.log(3), math.log(2))
    return 3 - 2 * math.exp(-time) if turns % 2 else 2 * math.exp(-time)


def check_ball(fmu: str, version: int) -> None:
    for h, e in (5, 0.8), (3.2, 0.9):
        rows = fmpy.simulate_fmu(fmu, start_values={"h": h, "e": e}, output_interval=0.03)
        expect(rows["time"][-1], 3)
        for row in rows:
            expect(row["height"], height(row["time"], h, e))
    if version == 2:
        return
    rows = fmpy.simulate_fmu(fmu, output_interval=0.3, early_return_allowed=True,
                             use_event_mode=True, record_events=True)
    for time, before, after in (1, -10, 8), (2.6, -8, 6.4):
        speeds = rows["speed"][abs(rows["time"] - time) < 1e-6]
        expect(speeds[0], before)
        expect(speeds[-1], after)


def check_thermostat(fmu: str) -> None:
    rows = fmpy.simulate_fmu(fmu, output_interval=0.05)
    expect(rows["time"][-1], 4)
    for row in rows:
        expect(row["T"], temperature(row["time"]))
    frost = numpy.array([(0, -2), (4, -2)], dtype=[("time", float), ("outside", float)])
    for row in fmpy.simulate_fmu(fmu, input=frost, start_time=1):
        expect(row["T"], 1 - math.exp(1 - row["time"]))


def check_states(fmu: str, version: int, folder: str) -> None:
    """A state goes from one instance to another, and takes its parameters along."""
    description = fmpy.read_model_description(fmu)
    references = {v.name: [v.valueReference] for v in description.modelVariables}
    unpacked = fmpy.extract(fmu, f"{folder}/unpacked{version}")
    first, second = (fmpy.instantiate_fmu(unpacked, description) for _ in range(2))
    real = "Real" if version == 2 else "Float64"

    def step(instance: Any, start: float, size: float) -> float:
        instance.doStep(start, size)
        return float(getattr(instance, "get" + real)(references["height"])[0])

    getattr(first, "set" + real)(references["e"], [0.5])
    for instance in first, second:
        instance.enterInitializationMode()
        instance.exitInitializationMode()
    expect(step(first, 0, 0.5), 3.75)
    expect(step(second, 0, 1.5), height(1.5, 5, 0.8))
    state = first.getFMUState()
    image = first.serializeFMUState(state)
    expect(step(first, 0.5, 1), height(1.5, 5, 0.5))
    first.setFMUState(state)
    expect(step(first, 0.5, 0.7), height(1.2, 5, 0.5))
    copy = second.deserializeFMUState(image)
    second.setFMUState(copy)
    expect(step(second, 0.5, 1), height(1.5, 5, 0.5))
    second.reset()
    second.enterInitializationMode()
    second.exitInitializationMode()
    expect(step(second, 0, 1.5), height(1.5, 5, 0.8))
    for instance, saved in (first, state), (second, copy):
        instance.freeFMUState(saved)
        instance.terminate()
        instance.freeInstance()


def export(name: str, version: int, folder: str) -> str:
    fmu = f"{folder}/{name}{version}.fmu"
    model = str(Path(__file__).with_name(name + ".xml"))
    subprocess.run([sys.argv[1], "export", model, "-o", fmu, "--fmi", str(version)], check=True)
    problems = validate_fmu(fmu)
    assert not problems, problems
    return fmu


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for version in 2, 3:
            ball = export("ball", version, folder)
            check_ball(ball, version)
            check_states(ball, version, folder)
            check_thermostat(export("thermostat", version, folder))
    print("FMPy accepts the exported FMUs, and gets their known answers.")


if __name__ == "__main__":
    main()
