#!/usr/bin/env python3
"""The benchmark models, at any size: workloads.py NAME SIZE > model.xml"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from xml.sax.saxutils import quoteattr

Lines = Iterator[str]


def spread(i: int) -> float:
    """The i-th point of the golden-ratio sequence in [0, 1), so that events rarely meet."""
    return (i + 1) * 0.6180339887498949 % 1


def scattered(i: int, low: float, high: float) -> float:
    return round(low + (high - low) * spread(i), 9)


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


# Everyday models: written by hand, for an accurate solver


def solved(stop: float, tolerance: float, source: str, solver: str = "dopri5") -> Lines:
    yield director("Continuous", solver=solver, stopTime=float(stop), errorTolerance=tolerance)
    yield from sampled(source, stop / 5)


def parameter(name: str, value: object) -> str:
    return f"<property{attributes({'name': name, 'value': value})}/>"


def state(name: str, start: float, rate: str, **inputs: str) -> Lines:
    yield actor(name, "Integrator", {"derivative": f"{name}_rate"}, initialState=start)
    yield formula(f"{name}_rate", rate, **inputs)


def matrix(rows: Iterable[Iterable[float]]) -> str:
    return "[" + "; ".join(", ".join(map(repr, row)) for row in rows) + "]"


def equations(*statements: str) -> str:
    return "\n".join(["<equations>", *statements, "</equations>"])


def brusselator(size: int) -> Lines:
    yield from solved(10, 1e-6, f"u{size // 2}", "bdf")
    yield parameter("d", (size + 1) ** 2 / 50)
    for edge in (-1, size):
        yield actor(f"u{edge}", "Const", value=1.0)
        yield actor(f"v{edge}", "Const", value=3.0)
    for i in range(size):
        starts = {"u": 1 + math.sin(2 * math.pi * (i + 1) / (size + 1)), "v": 3.0}
        for s, reaction in (("u", "1 + u*u*v - 4*u"), ("v", "3*u - u*u*v")):
            near = {"u": f"u{i}", "v": f"v{i}", "left": f"{s}{i - 1}", "right": f"{s}{i + 1}"}
            yield from state(f"{s}{i}", starts[s], f"{reaction} + d*(left - 2*{s} + right)", **near)


def rod(size: int) -> Lines:
    yield from solved(1, 1e-6, "middle", "bdf")
    yield parameter("n", size)
    yield equations(
        "u(i)' = (n + 1)^2*((i > 0 ? u(i-1) : 1) - 2*u(i) + (n - 1 > i ? u(i+1) : 0)) - u(i)^4"
        " for i = 0..n-1",
        "initial u(i) = cos(PI/2*(i + 1)/(n + 1)) for i = 0..n-1",
        "middle = u(div(n, 2))",
    )


def servo(size: int) -> Lines:
    yield from solved(size / 100, 1e-6, "angle")
    yield from state("current", 0.0, "20*(u - i - 0.5*w)", u="hold", i="current", w="speed")
    yield from state("speed", 0.0, "10*(i - 0.2*w)", i="current", w="speed")
    yield from state("angle", 0.0, "w", w="speed")
    yield actor("sensor", "PeriodicSampler", {"input": "angle"}, samplePeriod=0.01)
    yield formula("error", "1.5*sin(time) - y", y="sensor")
    yield actor("control", "PID", {"input": "error"}, Kp=3.0, Ki=1.0)
    yield actor("limit", "Limiter", {"input": "control"}, bottom=-1.0, top=1.0)
    yield actor("hold", "ZeroOrderHold", {"input": "limit"}, defaultValue=0.0)


def buck(size: int) -> Lines:
    yield from solved(size / 20000, 1e-6, "v")
    yield actor("supply", "PWM", outputLevel=12.0, frequency=20000.0, dutyCycle=0.4)
    yield actor("diode", "IdealDiode", {"current": "i", "applied": "applied"})
    yield formula("applied", "u - v", u="supply", v="v")
    yield actor("i", "Integrator", {"derivative": "i_rate", "initialState": "diode.stop"})
    yield formula("i_rate", "1e4*(applied - drop)", applied="applied", drop="diode.voltage")
    yield from state("v", 0.0, "1e4*(i - 0.05*v)", i="i", v="v")


def statespace(size: int) -> Lines:
    def a(i: int, j: int) -> float:
        return -0.05 if i == j else (math.sin(i * j + i) - math.sin(i * j + j)) / math.sqrt(size)

    yield from solved(100, 1e-8, "plant.output")
    yield formula("drive", "sin(time)")
    yield actor(
        "plant",
        "LinearStateSpace",
        {"input": "drive"},
        A=matrix([a(i, j) for j in range(size)] for i in range(size)),
        B=matrix([[1.0]] * size),
        C=matrix([[1 / size] * size]),
        initialStates=matrix([[0.0] * size]),
    )


def nbody(size: int) -> Lines:
    yield from solved(5, 1e-9, "x0")
    yield parameter("m", 1 / size)
    r2 = "(dx*dx + dy*dy + 0.04)"
    for i in range(size):
        r, angle = math.sqrt((i + 0.5) / size), 2 * math.pi * spread(i)
        x, y = r * math.cos(angle), r * math.sin(angle)
        for s, position, speed in (("x", x, -y), ("y", y, x)):
            yield actor(f"{s}{i}", "Integrator", {"derivative": f"v{s}{i}"}, initialState=position)
            yield actor(f"v{s}{i}", "Integrator", {"derivative": f"a{s}{i}"}, initialState=speed)
            pulls = " ".join(f"f{s}{i}_{j}" for j in range(i))
            reactions = " ".join(f"f{s}{j}_{i}" for j in range(i + 1, size))
            yield actor(f"a{s}{i}", "AddSubtract", {"plus": pulls, "minus": reactions})
        for j in range(i):
            pair = f"{i}_{j}"
            yield formula(f"w{pair}", f"m/({r2}*sqrt{r2})", dx=f"dx{pair}", dy=f"dy{pair}")
            for s in "xy":
                yield formula(f"d{s}{pair}", "b - a", a=f"{s}{i}", b=f"{s}{j}")
                yield formula(f"f{s}{pair}", "w*d", w=f"w{pair}", d=f"d{s}{pair}")


def nbody_equations(size: int) -> Lines:
    yield from solved(5, 1e-9, "first")
    yield parameter("n", size)
    r2 = "((x(j) - x(i))^2 + (y(j) - y(i))^2 + 0.04)"
    angle, each = "2*PI*((i + 1)*0.6180339887498949 % 1)", "for i = 0..n-1"
    for s, turn, speed in (("x", "cos", "-y"), ("y", "sin", "x")):
        yield equations(
            f"{s}(i)' = v{s}(i) {each}",
            f"v{s}(i)' = sum(({s}(j) - {s}(i))/({r2}*sqrt{r2}) for j = 0..n-1)/n {each}",
            f"initial {s}(i) = sqrt((i + 0.5)/n)*{turn}({angle}) {each}",
            f"initial v{s}(i) = {speed}(i) {each}",
        )
    yield equations("first = x(0)")


def delay(size: int) -> Lines:
    yield from solved(size, 1e-8, "x")
    yield from state("x", 0.5, "0.2*past/(1 + past^10) - 0.1*x", x="x", past="lag")
    yield actor("lag", "ContinuousTimeDelay", {"input": "x"}, delay=10.0, initialOutput=0.5)


def neurons(size: int) -> Lines:
    yield from solved(20, 1e-8, "total")
    yield actor("total", "AddSubtract", {"plus": " ".join(f"v{i}" for i in range(size))})
    for i in range(size):
        v, spike = f"v{i}", f"spike{i}"
        inputs = {"derivative": f"rate{i}", "initialState": spike, "impulse": f"synapses{i}"}
        yield actor(v, "Integrator", inputs, initialState=spread(i * i))
        yield formula(f"rate{i}", f"{1.5 + spread(i)} - v", v=v)
        threshold = {"level": 1.0, "value": 0.0, "direction": "rising"}
        yield actor(spike, "LevelCrossingDetector", {"trigger": v}, **threshold)
        yield actor(f"weight{i}", "Const", {"trigger": spike}, value=-0.05)
        heard = " ".join(f"weight{(i - k) % size}" for k in (1, 7, 31))
        yield actor(f"synapses{i}", "AddSubtract", {"plus": heard})


MODELS: dict[str, Callable[[int], Lines]] = {
    model.__name__: model
    for model in (
        *(lorenz, springs, balls, cradle, thermostats, queues, entities, ring, diffusion),
        *(brusselator, rod, servo, buck, statespace, nbody, nbody_equations, delay, neurons),
    )
}


def model_text(name: str, size: int) -> str:
    return "\n".join([f'<model name="{name}">', *MODELS[name](size), "</model>\n"])


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in MODELS:
        sys.exit(f"usage: workloads.py {'|'.join(MODELS)} SIZE")
    sys.stdout.write(model_text(sys.argv[1], int(sys.argv[2])))
