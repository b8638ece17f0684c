"""Sweeps, explorations and analyses."""

import json
import math
from pathlib import Path

import numpy as np
import pandas
import scipy.optimize
import scipy.signal
from support import ROOT, Case, command, model

import epicycle


class Studies(Case):
    def test_a_sweep_has_its_failures_as_rows(self):
        ramp = model("x' = k\nassert x < 2.5", k=1.0)
        with self.assertWarnsRegex(epicycle.ModelWarning, "2 of the runs failed"):
            table = ramp.sweep({"k": np.arange(1, 4)}, runs=2, output="t.csv")
        np.testing.assert_allclose(table["x.final"], [1, 1, 2, 2, math.nan, math.nan])
        self.assertEqual(list(table["seed"]), list(pandas.read_csv("t.csv")["seed"]))
        self.assertIn("srcdoc", table._repr_html_())
        self.assertRaises(epicycle.UsageError, ramp.sweep, {"kk": [1]})

    def test_outcomes_are_the_commands_and_can_be_replayed(self):
        path = ROOT / "models/simultaneous_collision.xml"
        command("explore", path, "-o", "o.jsonl")
        wanted = [json.loads(line) for line in Path("o.jsonl").read_text().splitlines()]
        balls = epicycle.load(path)
        found = balls.explore()
        self.assertGreater(len(found), 1)
        self.assertEqual([o.final for o in found], [o["final"] for o in wanted])
        self.assertEqual(len(found.to_pandas()), len(found))
        for outcome in found:
            result = balls.run(choices=outcome.choices)
            self.assertEqual({name: result[name].values[-1] for name in result}, outcome.final)
        with self.assertWarnsRegex(epicycle.ModelWarning, "partial"):
            self.assertFalse(balls.explore(max_branches=1).is_complete)

    def test_scipy_steps_the_linearisation_as_the_model_does(self):
        plant = model("x' = v\nv' = u - 3*x - v\ny = x + u/2", stop=4, u=0.0)
        linear = plant.linearize("u", "y")
        signal = plant.run(set={"u": 1}, interval=0.25)["y"]
        grid = signal.microstep == 0
        _, response = scipy.signal.step(linear.to_scipy(), T=signal.time[grid])
        np.testing.assert_allclose(signal.values[grid], response, 1e-7)
        self.assertEqual(linear.to_control().input_labels, ["u"])
        self.assertRaises(epicycle.UnsupportedError, model("x' = -delay(x, 1)").linearize)
        self.assertRaises(epicycle.RunError, model("x' = 1").steady)

    def test_a_fit_agrees_with_scipy_on_the_closed_form(self):
        def law(t, k, w):
            return np.exp(-k * t) * np.cos(w * t)

        times = np.sort(np.random.default_rng(1).uniform(0, 5, 40))
        heights = law(times, 0.3, 2) + np.random.default_rng(2).normal(0, 0.02, 40)
        heights[7] = math.nan
        data = pandas.DataFrame({"x": heights}, pandas.Index(times, name="time"))
        spring = model("x' = -k*x - w*y\ny' = w*x - k*y\ninitial x = 1", k=0.5, w=1.8)
        fit = spring.fit(data, {"k": (0, None), "w": None})
        known = ~np.isnan(heights)
        values, covariance = scipy.optimize.curve_fit(law, times[known], heights[known], (0.5, 1.8))
        np.testing.assert_allclose(list(fit.parameters.values()), values, 1e-6)
        np.testing.assert_allclose(fit.covariance, covariance, 1e-4, 1e-10)
        self.assertAlmostEqual((fit.to_pandas()["residual"] ** 2).sum(), fit.rss)
        again = spring.fit(spring.run(set=fit.parameters, stop_time=3).to_pandas(), ["k", "w"])
        np.testing.assert_allclose(list(again.parameters.values()), values, 1e-6)
