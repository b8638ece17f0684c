"""Runs, results and simulations: against closed forms, and against the command."""

import html
import math
import os
import pickle
import random
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas
from support import ROOT, Case, command, model, xml

import epicycle

PORT = '<port name="u" direction="input"/>'
CONSTANT = """<model name="m"><director class="SDF" iterations="2"/><property name="p" value="1"/>
  <entity name="c" class="Const" value="p"/><entity name="r" class="Recorder"/>
  <connect from="c" to="r"/></model>"""


class Runs(Case):
    def test_every_shipped_model_gives_the_commands_table(self):
        warnings.simplefilter("ignore", epicycle.ModelWarning)
        for path in sorted(ROOT.glob("models/*.xml")):
            with self.subTest(path.name):
                ran = command("run", path, "--seed=1", "--iterations=300", "-o", path.stem + ".csv")
                try:
                    table = epicycle.load(path).run(seed=1, iterations=300).to_pandas()
                except epicycle.Error as error:
                    self.assertEqual(error.status, ran.returncode)
                    self.assertIn(str(error), ran.stderr)
                    continue
                wanted = pandas.read_csv(path.stem + ".csv", float_precision="round_trip")
                self.assertEqual(list(table), list(wanted))
                numbers = list(wanted.select_dtypes("number"))
                np.testing.assert_array_equal(table[numbers].astype(float), wanted[numbers])

    def test_a_rerun_equals_a_fresh_load(self):
        text = xml(
            "x(i)' = -k*x(i)/n + w  for i = 0..n-1\ninitial x(i) = 1 + i  for i = 0..n-1\ny' = -y",
            k="1.0", n=2, w="2*k",
        )  # fmt: skip
        kept, draw = epicycle.loads(text), random.Random(1)
        choices = {"k": [1, 0.5, "3/4", "n"], "n": [1, 2, 3], "w": [0, 0.25, "k^2"], "y": [2, "k"]}
        for _ in range(150):
            values = {n: draw.choice(choices[n]) for n in choices if draw.random() < 0.7}
            table, fresh = kept.run(set=values).to_pandas(), epicycle.loads(text)
            self.assertTrue(table.equals(fresh.run(set=values).to_pandas()))
            constant = fresh.run(set=values, title="With a title nothing is tunable").to_pandas()
            np.testing.assert_allclose(table.iloc[-1], constant.iloc[-1], 1e-12)

    def test_values_of_every_kind_go_in_and_out(self):
        constant = epicycle.loads(CONSTANT)
        for value, kind in [
            (3, "i"), (True, "b"), (2.5, "f"), (np.float32(0.5), "f"), (-math.inf, "f"),
            (2**62 + 1, "i"), ([1.5, 2], "f"), (['"\\é\n', ""], "O"), ({"b c": [True]}, "O"),
        ]:  # fmt: skip
            values = constant.run(set={"p": value})["r.input"].values
            self.assertEqual((values.tolist(), values.dtype.kind), ([value] * 2, kind))
        self.assertEqual(constant.run(set={"p": "nil"})["r.input"].values[0], None)
        self.assertEqual(constant.run(set={"p": np.eye(2, dtype=int)})["r.input"].values[0],
                         "[1, 0; 0, 1]")  # fmt: skip

    def test_failures_have_the_commands_words(self):
        for text, kind in [
            ("<model", epicycle.ModelError),
            (xml("x' = y"), epicycle.ModelError),
            (xml("x' = 1\nassert x < 0.5"), epicycle.AssertionFailed),
            (xml("x' = 1\nunknown y = 1\n0 = y^2 + x - 0.5"), epicycle.RunError),
        ]:
            Path("bad.xml").write_text(text)
            with self.assertRaises(kind) as caught:
                epicycle.load("bad.xml").run()
            self.assertEqual(str(caught.exception) + "\n", command("run", "bad.xml", "-q").stderr)
        self.assertAlmostEqual(caught.exception.result["x"].values[-1], 0.5, 0)
        self.assertEqual(str(pickle.loads(pickle.dumps(caught.exception))), str(caught.exception))

    def test_misuse_is_a_usage_error(self):
        decay = model("x' = -k*x", k=1.0)
        for call, words in [
            (lambda: epicycle.load("none.xml"), "cannot read"),
            (lambda: decay.run(stoptime=1), "did you mean 'stop_time'"),
            (lambda: decay.run(rtol=-1), "above zero"),
            (lambda: decay.run(rtol="tight"), "needs a number"),
            (lambda: decay.run(seed=1.5), "whole number"),
            (lambda: decay.run(solver="best"), "best"),
            (lambda: decay.run(set={"k": None}), "no value"),
            (lambda: decay.run(set={"k": "1\0"}), "null"),
            (lambda: decay.run()["y"], "no signal 'y'"),
            (lambda: decay.start().set("k", 2), "tunable"),
        ]:
            self.assertRaisesRegex(epicycle.UsageError, words, call)

    def test_a_model_is_as_it_was_loaded_wherever_it_runs(self):
        Path("start.txt").write_text("4")
        Path("m.xml").write_text(xml("x' = k", k="eval(readFile(&quot;start.txt&quot;))", j=1))
        loaded = epicycle.load("m.xml")
        Path("m.xml").write_text("gone")
        os.mkdir("elsewhere")
        os.chdir("elsewhere")
        for copy in loaded, pickle.loads(pickle.dumps(loaded)):
            self.assertAlmostEqual(copy.run(set={"j": 2})["x"].values[-1], 4)

    def test_threads_share_a_model(self):
        decay = model("x' = -k*x\ninitial x = 1", k=1.0)
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda k: decay.run(set={"k": k / 50}), range(200)))
        ends = [result["x"].values[-1] for result in results]
        np.testing.assert_allclose(ends, np.exp(-np.arange(200) / 50), 1e-7)

    def test_outputs_and_checkpoints(self):
        Path("m.xml").write_text(xml("x' = k", stop=2, k=1.0))
        ramp = epicycle.load("m.xml")
        ramp.run(set={"k": 3}, stop_time=1, checkpoint="saved", output=["r.csv"])
        self.assertAlmostEqual(ramp.run(set={"k": 3}, restore="saved")["x"].values[-1], 6)
        self.assertEqual(command("run", "m.xml", "--set=k=3", "--restore=saved").returncode, 0)
        rows = pandas.read_csv("r.csv")
        np.testing.assert_allclose(rows["x"], 3 * rows["time"])
        self.assertRaises(epicycle.UsageError, ramp.run, checkpoint="m.xml")

    def test_the_report_is_of_the_same_run_and_writes_nothing(self):
        noisy = epicycle.loads("""<model name="&lt;b>"><director class="SDF" iterations="3"/>
          <entity name="u" class="Uniform"/><entity name="P" class="SequencePlotter"/>
          <entity name="w" class="LineWriter" fileName="log.txt"/>
          <connect from="u" to="P, w.input"/></model>""")
        result = noisy.run()
        os.remove("log.txt")
        self.assertIn(str(result.seed), result.to_html())
        self.assertIn(html.escape(result.to_html()), result._repr_html_())
        self.assertNotIn("<b>", result._repr_html_() + noisy._repr_html_())
        self.assertEqual(os.listdir(), [])
        np.testing.assert_array_equal(noisy.run(seed=result.seed)["P.input"], result["P.input"])

    def test_warnings_point_at_the_caller(self):
        with self.assertWarnsRegex(epicycle.ModelWarning, "no effect") as caught:
            loaded = model("y = k\ninitial y = 2", k=1.0)
        self.assertTrue(caught.filename.endswith("support.py"))
        loaded.run(set={"k": 2})


class Simulations(Case):
    def test_inputs_and_parameters_change_between_steps(self):
        with model("x' = k*u", stop=4, more=PORT, k=1.0).start(tunable="k") as simulation:
            simulation.set("u", 2)
            simulation.set("u", -1.0, at=3)
            simulation.until(1)
            early = simulation.result()
            simulation.set("k", 5)
            simulation.step(2)
            self.assertFalse(simulation.done)
            simulation.until(10)
            self.assertTrue(simulation.done)
        self.assertAlmostEqual(simulation["x"], 2 + 20 - 5)
        self.assertAlmostEqual(early["x"].values[-1], 2)
        self.assertIn("<html", simulation.finish().to_html())
        self.assertRaisesRegex(epicycle.UsageError, "finished", simulation.step)

    def test_an_input_starts_at_its_initial_value(self):
        simulation = model("x' = u\ninitial u = 3", stop=2, more=PORT).start()
        simulation.until(1)
        simulation.set("u", 10)
        simulation.until(2)
        self.assertAlmostEqual(simulation["x"], 13)

    def test_events(self):
        counter = epicycle.loads(f"""<model name="m"><director class="DE"/>{PORT}
          <equations>when u_isPresent: total := total + u</equations></model>""")
        simulation = counter.start(events="u")
        for time in 1, 2:
            simulation.set("u", 3, at=time)
        simulation.until(5)
        self.assertEqual((simulation["total"], simulation.time), (6, 5))

    def test_a_parameter_that_shapes_the_model_is_not_set_in_vain(self):
        simulation = model("x(i)' = 1  for i = 0..n", n=1).start(tunable="n")
        self.assertWarnsRegex(epicycle.ModelWarning, "shaped", simulation.set, "n", 3)
