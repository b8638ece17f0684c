#!/usr/bin/env python3
"""The benchmark models, at any size: workloads.py NAME SIZE > model.xml"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from xml.sax.saxutils import quoteattr

Lines = Iterator[str]


def scattered(i: int, low: float, high: float) -> float:
    """The i-th point of the golden-ratio sequence in [low, high), so that events rarely meet."""
    return round(low + (high - low) * ((i + 1) * 0.6180339887498949 % 1), 9)


def attributes(values: dict[str, object]) -> str:
    return "".join(f" {key}={quoteattr(str(value))}" for key, value in values.items())


def director(kind: str, **parameters: object) -> str:
    return f'<director class="{kind}"{attributes(parameters)}/>'


def actor(name: str, kind: str, inputs: dict[str, str] | None = None, **parameters: object) -> str:
    """An actor and its connections; `inputs` maps each port to its sources, parted by spaces."""
    wires = (
        f'<connect from="{source}" to="{name}.{port}"/>'
        for port, sources in (inputs or {}).items()
        for source in sources.split()
    )
    return f'<entity name="{name}" class="{kind}"{attributes(parameters)}/>' + "".join(wires)


def formula(name: str, text: str, **inputs: str) -> str:
    return actor(name, "Expression", inputs, expression=text)


def detector(name: str, source: str, level: float, direction: str) -> str:
    inputs = {"trigger": source}
    return actor(
        name, "LevelCrossingDetector", inputs, level=level, direction=direction, errorTolerance=1e-7
    )


def rk45(stop: float, tolerance: float, longest: float) -> str:
    return director(
        "Continuous",
        ODESolver="ExplicitRK45Solver",
        stopTime=float(stop),
        errorTolerance=tolerance,
        initStepSize=0.01,
        maxStepSize=longest,
    )


def sampled(source: str, period: float) -> Lines:
    yield actor("sample", "PeriodicSampler", {"input": source}, samplePeriod=period)
    yield actor("Plot", "TimedPlotter", {"input": "sample.output"})


def totalled(source: str, period: float) -> Lines:
    yield actor("total", "Accumulator", {"input": source}, init=0.0)
    yield actor("tick", "DiscreteClock", period=period)
    yield actor("latest", "MostRecent", {"input": "total.output", "trigger": "tick.output"})
    yield actor("Plot", "TimedPlotter", {"input": "latest.output"})


def lorenz(size: int) -> Lines:
    yield rk45(size, 1e-9, 1.0)
    for name, rate in (("x", "10.0*(y-x)"), ("y", "x*(28.0-z)-y"), ("z", "x*y-8.0/3.0*z")):
        yield formula(f"d{name}", rate, **{v: f"{v}.state" for v in "xyz" if v in rate})
        yield actor(name, "Integrator", {"derivative": f"d{name}.output"}, initialState=1.0)
    yield from sampled("x.state", 10.0)


def springs(size: int) -> Lines:
    yield rk45(20, 1e-6, 1.0)
    for i in range(size):
        behind = f"x{i - 1}.state" if i else ""
        ahead = f"spring{i + 1}.output" if i + 1 < size else ""
        start = scattered(i, -0.1, 0.1)
        yield actor(f"x{i}", "Integrator", {"derivative": f"v{i}.state"}, initialState=start)
        yield actor(f"stretch{i}", "AddSubtract", {"plus": f"x{i}.state", "minus": behind})
        yield formula(f"spring{i}", "100.0*d+50.0*d*d*d", d=f"stretch{i}.output")
        yield actor(f"drag{i}", "Scale", {"input": f"v{i}.state"}, factor=0.05)
        against = f"spring{i}.output drag{i}.output"
        yield actor(f"force{i}", "AddSubtract", {"plus": ahead, "minus": against})
        yield actor(f"v{i}", "Integrator", {"derivative": f"force{i}.output"})
    yield from sampled("x0.state", 2.0)


def balls(size: int) -> Lines:
    yield rk45(15, 1e-6, 0.05)
    yield actor("g", "Const", value=-9.81)
    for i in range(size):
        v, height = f"v{i}.state", scattered(i, 1, 4)
        yield actor(f"v{i}", "Integrator", {"derivative": "g.output", "impulse": f"late{i}.output"})
        yield actor(f"x{i}", "Integrator", {"derivative": v}, initialState=height)
        yield detector(f"floor{i}", f"x{i}.state", 0.0, "falling")
        yield actor(f"impact{i}", "Sampler", {"input": v, "trigger": f"floor{i}.output"})
        yield actor(f"kick{i}", "Scale", {"input": f"impact{i}.output"}, factor=-1.95)
        yield actor(f"late{i}", "MicrostepDelay", {"input": f"kick{i}.output"})
    yield actor("sum", "AddSubtract", {"plus": " ".join(f"x{i}.state" for i in range(size))})
    yield from sampled("sum.output", 1.0)


def cradle(size: int) -> Lines:
    yield rk45(20, 1e-8, 0.1)
    for i in range(size):
        start = 0.0 if i else -0.5
        gained = f"late{i - 1}.output" if i else ""
        lost = f"late{i}.output" if i + 1 < size else ""
        yield actor(f"a{i}", "Integrator", {"derivative": f"w{i}.state"}, initialState=start)
        yield formula(f"torque{i}", "-9.81*sin(a)", a=f"a{i}.state")
        yield actor(f"kick{i}", "AddSubtract", {"plus": gained, "minus": lost})
        drives = {"derivative": f"torque{i}.output", "impulse": f"kick{i}.output"}
        yield actor(f"w{i}", "Integrator", drives)
    for i in range(size - 1):
        gap, closing = f"gap{i}.output", f"closing{i}.output"
        yield actor(f"gap{i}", "AddSubtract", {"plus": f"a{i + 1}.state", "minus": f"a{i}.state"})
        speeds = {"plus": f"w{i}.state", "minus": f"w{i + 1}.state"}
        yield actor(f"closing{i}", "AddSubtract", speeds)
        if i in (0, size - 2):
            yield detector(f"touch{i}", gap, 0.0, "falling")
        yield formula(f"hit{i}", "gap < 1.0e-4 && w > 0.01", gap=gap, w=closing)
        yield actor(f"gate{i}", "TrueGate", {"input": f"hit{i}.output"})
        yield actor(f"swap{i}", "Sampler", {"input": closing, "trigger": f"gate{i}.output"})
        yield actor(f"late{i}", "MicrostepDelay", {"input": f"swap{i}.output"})
    yield from sampled("a0.state", 2.0)


def thermostats(size: int) -> Lines:
    yield rk45(100, 1e-6, 1.0)
    modes = (("heat", 30.0, 22.0, "rising", "cool"), ("cool", 10.0, 18.0, "falling", "heat"))
    for i in range(size):
        yield f'<entity name="room{i}" class="ModalModel">'
        yield '<port name="level" direction="output"/><port name="limit" direction="output"/>'
        for mode, target, limit, direction, other in modes:
            yield f'<state name="{mode}">'
            yield formula("rate", f"{scattered(i, 0.1, 0.3)}*({target}-x)", x="T.state")
            yield actor("T", "Integrator", {"derivative": "rate.output"}, initialState=20.0)
            yield detector("reached", "T.state", limit, direction)
            yield '<connect from="T.state" to="level"/><connect from="reached.output" to="limit"/>'
            yield f'</state><transition from="{mode}" to="{other}" guard="limit_isPresent"'
            yield f' set="{other}.T.initialState = level"/>'
        yield "</entity>"
    yield actor("sum", "AddSubtract", {"plus": " ".join(f"room{i}.level" for i in range(size))})
    yield from sampled("sum.output", 10.0)


def queues(size: int) -> Lines:
    yield director("DE", stopTime=20000.0)
    yield actor("arrivals", "PoissonClock", privateSeed="1L")
    yield actor("server-1", "CurrentTime", {"trigger": "arrivals.output"})
    for i in range(size):
        job = {"input": f"server{i - 1}.output"}
        yield actor(f"server{i}", "Server", job, serviceTime=scattered(i, 0.5, 0.9))
    yield formula("sojourn", "time-born", born=f"server{size - 1}.output")
    yield from totalled("sojourn.output", 2000.0)


def entities(size: int) -> Lines:
    """M/M/1 at a load of 0.8, until about `size` entities have come."""
    yield director("DE", stopTime=size / 0.8)
    yield actor("source", "EntityGenerator", interval="exponential(1.25)", privateSeed="1L")
    yield actor("queue", "EntityQueue", {"input": "source.output"})
    job = {"input": "queue.output"}
    yield actor("server", "EntityServer", job, serviceTime="exponential(1.0)", privateSeed="2L")
    yield actor("sink", "EntitySink", {"input": "server.output"})


def ring(size: int) -> Lines:
    yield director("DE", stopTime=200.0)
    yield actor("burst", "DiscreteClock", period=0.1, stopTime=9.95)
    yield actor("number", "Ramp", {"trigger": "burst.output"}, init=1.0, step=1.0)
    for i in range(size):
        source = f"delay{(i - 1) % size}.output"
        if i % 10 == 0:
            yield actor(f"merge{i}", "Merge", {"input": f"{source} number.output"})
            source = f"merge{i}.output"
        yield actor(f"delay{i}", "TimeDelay", {"input": source}, delay=scattered(i, 0.5, 1.5))
    yield from totalled(f"delay{size - 1}.output", 20.0)


def diffusion(size: int) -> Lines:
    yield director("QSS", stopTime=size / 2, QSSSolver="QSS2FdJac", absoluteQuantum=1e-4)
    for i in range(size):
        near = {"u": i, "left": i - 1, "right": i + 1}
        inputs = {name: f"u{j}.q" for name, j in near.items() if 0 <= j < size}
        left, right = "left" if i else "1.0", "right" if i + 1 < size else "u"
        yield formula(f"rate{i}", f"1.1*({left}-u)+0.1*({right}-u)+u*u*(1.0-u)", **inputs)
        rate = {"u": f"rate{i}.output"}
        yield actor(f"u{i}", "QSSIntegrator", rate, propagateInputDerivatives="false")
    middle = {"u": f"u{size // 2}.q"}
    yield actor("exposure", "QSSIntegrator", middle, propagateInputDerivatives="false")
    yield actor("tick", "DiscreteClock", period=size / 20)
    yield actor("sample", "Sampler", {"input": "exposure.q", "trigger": "tick.output"})
    yield actor("value", "SmoothToDouble", {"input": "sample.output"})
    yield actor("Plot", "TimedPlotter", {"input": "value.output"})


MODELS: dict[str, Callable[[int], Lines]] = {
    model.__name__: model
    for model in (lorenz, springs, balls, cradle, thermostats, queues, entities, ring, diffusion)
}


def model_text(name: str, size: int) -> str:
    return "\n".join([f'<model name="{name}">', *MODELS[name](size), "</model>\n"])


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in MODELS:
        sys.exit(f"usage: workloads.py {'|'.join(MODELS)} SIZE")
    sys.stdout.write(model_text(sys.argv[1], int(sys.argv[2])))
