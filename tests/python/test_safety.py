"""Ctrl-C, the GIL, native code that crashes, and results without end."""

import gc
import math
import os
import signal
import subprocess
import threading
import unittest
from pathlib import Path
from unittest import mock

from support import BUILD, ROOT, Case, model

import epicycle

LAG = BUILD / "tests/fmu/lag3.fmu"
ENDLESS = "x' = v\nv' = -w*x\ninitial x = 1"


class Safety(Case):
    def interrupt(self, call):
        """The timer's thread can only send the signal if the call has released the GIL."""
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, before)
        timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
        with self.assertRaises(KeyboardInterrupt):
            timer.start()
            call()
        timer.join()

    def test_ctrl_c_interrupts_all_that_takes_long(self):
        spring = model(ENDLESS, stop=1e8, w=1.0)
        self.interrupt(lambda: spring.run(interval=1e6))
        self.interrupt(lambda: spring.sweep({"w": [1, 2]}))
        self.interrupt(spring.explore)
        self.interrupt(lambda: spring.steady(at=1e8))
        self.interrupt(lambda: spring.fit({"time": [1e8], "x": [0]}, "w"))
        simulation = spring.start(interval=1e6)
        self.interrupt(lambda: simulation.until(1e8))
        end = math.ceil(simulation.time) + 1
        simulation.until(end)
        self.assertEqual(simulation.time, end)

    def test_a_result_without_end_is_an_error(self):
        with mock.patch("epicycle._handles.MOST_BYTES", 1 << 20):
            self.assertRaisesRegex(epicycle.RunError, "outgrown", model(ENDLESS, 1e8, w=1.0).run)

    def test_objects_may_be_collected_in_any_order(self):
        spring = model(ENDLESS, w=1.0)
        simulation = spring.start()
        simulation.step(2)
        spring.cycle = simulation
        values = spring.run()["x"].values
        del spring, simulation
        gc.collect()
        self.assertAlmostEqual(values[-1], math.cos(1))

    @unittest.skipUnless(LAG.exists(), "this build has no FMUs")
    def test_an_fmu_does_all_that_a_model_does(self):
        self.assertRaisesRegex(epicycle.UsageError, "native", epicycle.load, LAG, native=False)
        lag = epicycle.load(LAG)
        self.assertAlmostEqual(lag.run(set={"gain.k": 2})["x"].values[-1], math.exp(-4), 6)
        fit = lag.fit({"time": [1, 2], "x": [math.exp(-3), math.exp(-6)]}, "gain.k")
        self.assertAlmostEqual(fit.parameters["gain.k"], 3, 6)
        self.assertRaises(epicycle.UnsupportedError, lag.linearize)
        simulation = lag.start(stop_time=1e8, interval=1e6, solver="rk4", step=1e-3)
        self.interrupt(lambda: simulation.until(1e8))
        self.assertGreater(simulation.time, 0)

    def test_native_code_that_crashes_takes_only_its_own_process(self):
        tank = (ROOT / "examples/tank.c").read_text()
        Path("tank.c").write_text(
            "#include <stdlib.h>\n#include <math.h>\n#include <unistd.h>\n"
            '#define sqrt(x) (access("crash", F_OK) ? sqrt(x) : (abort(), 0.0))\n' + tank
        )
        subprocess.check_call(f"cc -shared -fPIC -I{ROOT}/include tank.c -o tank.so -lm".split())
        plant = epicycle.load(ROOT / "examples/tank.xml", plugins="tank.so")
        simulation = plant.start()
        Path("crash").touch()
        self.assertRaisesRegex(epicycle.RunError, "crashed", plant.run)
        Path("crash").unlink()
        self.assertAlmostEqual(plant.run()["level"].values[-1], 4, 4)
        self.assertRaisesRegex(epicycle.RunError, "lost", simulation.step)
