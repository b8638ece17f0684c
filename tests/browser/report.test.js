// The HTML report, as a reader uses it.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  program,
  visit,
  assertNear,
  modalBall,
  numbersIn,
  openReport,
  reportPath,
  runModel,
  scratch,
  shipped,
  written,
} from "./harness.js";

const legendOf = (page, plot) => page.locator(".plot").nth(plot).locator(".legend output");
const clockOf = async (page) => Number((await page.inputValue("#tag")).replace("t = ", ""));
async function goTo(page, tag) {
  await page.fill("#tag", tag);
  await page.press("#tag", "Enter");
  await page.locator("#tag").blur();
}
const centres = (page, axis) =>
  page.$$eval(".scene .body", (bodies, name) => bodies.map((b) => b[name].baseVal.value), axis);

// A place on a chart, by its share of the plotted width.
async function placeOn(page, plot, share) {
  const { x, y, width } = await page.locator(".chart").nth(plot).boundingBox();
  return [x + 68 + share * (width - 68 - 14), y + 100];
}

async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 4 });
  await page.mouse.up();
}

test("the cradle's momentum passes one ball on at each microstep", async (t) => {
  const page = await openReport(t, shipped("newtons_cradle"));
  const places = await centres(page, "cx");
  for (let microstep = 0; microstep < 5; microstep++) {
    const velocities = [0, 1, 2, 3, 4].map((ball) => Number(ball === microstep));
    assert.equal(await page.inputValue("#tag"), `(1, ${microstep})`);
    assert.deepEqual(await numbersIn(page.locator(".steps td.now")), velocities);
    assert.deepEqual(await numbersIn(legendOf(page, 0)), velocities);
    assert.deepEqual(await centres(page, "cx"), places);
    assert.equal(await page.locator(".scene .arrow").count(), 1);
    await page.keyboard.press("ArrowRight");
  }
  assert.ok(await page.isDisabled("#step"));
  await page.click("#back");
  assert.equal(await page.inputValue("#tag"), "(1, 3)");
});

test("a thousand balls are shown a page at a time", async (t) => {
  const page = await openReport(t, shipped("newtons_cradle"), "--set", "n=1000");
  assert.equal(await page.locator(".scene .body").count(), 1000);
  assert.ok((await page.locator(".steps tr").count()) < 30);
  assert.ok(statSync(reportPath).size < 4e6);
});

test("the balls of a break are drawn to scale, and stay within their walls", async (t) => {
  const page = await openReport(t, shipped("pool_break"));
  await goTo(page, "0.7");
  const boxesOf = (selector) =>
    page.$$eval(`.scene ${selector}`, (all) =>
      all.map((shape) => shape.getBBox()).map(({ x, y, width, height }) => [x, y, width, height]),
    );
  const [[left, bottom, length], , [, top]] = await boxesOf(".segment");
  const balls = await boxesOf(".body");
  assert.equal(balls.length, 16);
  assertNear((bottom - top) / length, 0.5, 1e-4);
  for (const [x, y, size] of balls) {
    assertNear(size / length, 0.05715 / 2.54, 1e-4);
    assert.ok(x >= left && x + size <= left + length && y >= top && y + size <= bottom);
  }
});

test("hovering reads every plot at one time, and a click picks an instant", async (t) => {
  const page = await openReport(t, modalBall);
  await page.mouse.move(...(await placeOn(page, 0, 0.7 / 15)));
  const time = await clockOf(page);
  assertNear(time, 0.7, 0.05);
  assertNear((await numbersIn(legendOf(page, 0)))[0], 10 - 4.9 * time ** 2, 0.005);
  assertNear((await numbersIn(legendOf(page, 1)))[0], -9.8 * time, 0.005);
  assert.equal(await page.textContent("#modes output"), "flying");
  await page.mouse.move(...(await placeOn(page, 1, 14 / 15)));
  assert.equal(await page.textContent("#modes output"), "resting");
  await page.mouse.click(...(await placeOn(page, 0, 3.7 / 15)));
  assert.match(await page.inputValue("#tag"), /^\(3\.714285\d*, 0\)$/);
});

test("zooming and panning one plot moves the others and the timeline", async (t) => {
  const page = await openReport(t, modalBall);
  const middleOfOther = async () => {
    await page.mouse.move(...(await placeOn(page, 1, 0.5)));
    return clockOf(page);
  };
  const states = () => page.locator(".timeline:not(.axis) text").allTextContents();
  assert.deepEqual(await states(), ["flying", "resting"]);
  await drag(page, await placeOn(page, 0, 2 / 15), await placeOn(page, 0, 4 / 15));
  assertNear(await middleOfOther(), 3, 0.1);
  assert.deepEqual(await states(), ["flying"]);
  await page.keyboard.down("Shift");
  await drag(page, await placeOn(page, 0, 0.75), await placeOn(page, 0, 0.25));
  await page.keyboard.up("Shift");
  assertNear(await middleOfOther(), 4, 0.1);
  await page.mouse.dblclick(...(await placeOn(page, 0, 0.5)));
  assertNear(await middleOfOther(), 7.5, 0.1);
});

test("an inner machine has no state while its host is elsewhere", async (t) => {
  const page = await openReport(t, shipped("nested_modes"));
  const statesAt = async (time) => {
    await page.mouse.move(...(await placeOn(page, 0, time / 10)));
    return page.locator("#modes output").allTextContents();
  };
  assert.deepEqual(await statesAt(1.5), ["paused", "·", "·"]);
  assert.deepEqual(await statesAt(3.5), ["running", "cooling", "venting"]);
  assert.deepEqual(await statesAt(5.5), ["running", "heating", "·"]);
});

test("a clock's events leave room for a late instant", async (t) => {
  const model = written(
    "late.xml",
    `<model name="Late"><director class="DE" stopTime="3000"/>
       <entity name="clock" class="DiscreteClock"/><entity name="Plot" class="TimedPlotter"/>
       <entity name="once" class="SingleEvent" time="2500" value="7"/>
       <entity name="delay" class="MicrostepDelay"/>
       <connect from="once" to="delay"/><connect from="clock, delay" to="Plot"/></model>`,
  );
  const page = await openReport(t, model);
  assert.equal(await page.inputValue("#tag"), "(2500, 1)");
  assert.deepEqual(await page.locator(".steps td").allTextContents(), [..."·1···7"]);
});

test("the animation scrubs, plays and pauses", async (t) => {
  const page = await openReport(t, shipped("pool_table"));
  await page.fill("#animation input", "2000");
  const table = await page.$eval(".scene rect", (rect) => {
    const { x, y, width, height } = rect.getBBox();
    return { x: x + width / 2, y: y + height / 2, scale: (width - height) / 5 };
  });
  assertNear(5 + ((await centres(page, "cx"))[0] - table.x) / table.scale, 5.032969, 0.001);
  assertNear(2.5 - ((await centres(page, "cy"))[0] - table.y) / table.scale, 4.532299, 0.001);
  await page.click("#play");
  await page.waitForFunction(() =>
    /t = 0\.[1-9]|t = [1-9]\./.test(document.querySelector("#tag").value),
  );
  await page.click("#play");
  assert.equal(await page.textContent("#play"), "Play");
});

test("ten million samples give a small page that keeps the one spike", async (t) => {
  const model = written(
    "spike.xml",
    `<model name="Spike"><director class="SDF" period="1.0" iterations="10000000"/>
       <entity name="n" class="Ramp"/>
       <entity name="f" class="Expression" expression="n == 7654321 ? 50.0 : (n % 7)*1.0"/>
       <entity name="Plot" class="TimedPlotter"/>
       <connect from="n" to="f.n"/><connect from="f" to="Plot"/></model>`,
  );
  const page = await openReport(t, model);
  assert.ok(statSync(reportPath).size < 600e3);
  const { tracks } = JSON.parse(await page.textContent("#data"));
  const { xOf, x = tracks[xOf].x, y } = tracks.find(({ name }) => name);
  assert.equal(x[y.indexOf(50)], 7654321);
  assert.ok((await numbersIn(page.locator(".dygraph-axis-label-y"))).includes(50));
});

test("a model's text stays text", async (t) => {
  const text = `</script><!--<b id='injected'>"&amp;`;
  const xml = text.replace(/[<&"]/g, (c) => `&#${c.charCodeAt(0)};`);
  const model = written(
    "text.xml",
    `<model name="${xml}"><director class="DE" stopTime="2"/>
       <property name="p${xml}" class="StringParameter" value="${xml}"/>
       <entity name="clock" class="DiscreteClock"/>
       <entity name="word" class="StringConst" value="${xml}"/>
       <entity name="Log" class="Recorder" title="${xml}"/>
       <entity name="Plot" class="TimedPlotter" title="${xml}" legend="${xml}" xLabel="${xml}"
               yLabel="${xml}" _figure="${xml}"/>
       <connect from="clock" to="Plot, word.trigger"/><connect from="word" to="Log"/></model>`,
  );
  const page = await openReport(t, model);
  assert.equal(await page.locator("#injected").count(), 0);
  for (const selector of ["h1", ".plot h2", ".dygraph-xlabel", "#parameters td"])
    assert.equal(await page.locator(selector).first().textContent(), text);
  assert.match(await page.textContent(".problem"), /a figure has no shape '<\/script>/);
  assert.ok((await page.locator(".steps td").allTextContents()).includes("·"));
});

test("an XY plot follows the cursor, and the diagram zooms", async (t) => {
  const page = await openReport(t, shipped("lorenz"));
  await page.mouse.move(...(await placeOn(page, 0, 1.01)));
  assert.match(await page.textContent(".figure .note"), /\(−9\.3702, 26\.708\)/);
  const width = () => page.$eval("#diagram svg", (picture) => picture.viewBox.baseVal.width);
  const whole = await width();
  await page.dblclick("#diagram svg", { position: { x: 30, y: 50 } });
  assertNear(await width(), 0.4 * whole, 0.01);
});

test("a zoomed XY plot keeps its axes", async (t) => {
  const page = await openReport(t, shipped("lorenz"));
  const frame = await page.locator(".figure .frame").boundingBox();
  const spread = async () => {
    const values = await numbersIn(page.locator(".figure .ticks text[text-anchor=end]"));
    return Math.max(...values) - Math.min(...values);
  };
  const whole = await spread();
  await page.mouse.dblclick(frame.x + frame.width / 2, frame.y + frame.height / 2);
  assert.deepEqual(await page.locator(".figure .frame").boundingBox(), frame);
  assert.ok((await spread()) > 0 && (await spread()) < whole / 2);
});

test("what is absent reads as absent", async (t) => {
  const page = await openReport(t, shipped("nested_modes"));
  for (const time of ["1.5", "4.75"]) {
    await goTo(page, time);
    assert.deepEqual(await legendOf(page, 0).allTextContents(), ["·", "·"]);
  }
  const times = await page.locator("#instant option").allTextContents();
  await goTo(
    page,
    times.find((text) => text.startsWith("t = 6.272")),
  );
  const inner = page.locator(".steps tr", { hasText: "oven.running.cooling" }).locator("td");
  assert.equal(await inner.first().textContent(), "·");
  assert.equal(await inner.last().textContent(), "venting");
});

test("a sampled curve has no point that was not recorded", async (t) => {
  const page = await openReport(t, shipped("bouncing_ball_qss"));
  const { tracks } = JSON.parse(await page.textContent("#data"));
  assert.ok(Math.min(...tracks.find(({ name }) => name === "height").y) >= 0);
});

test("a restored run shows its machines from the start", async (t) => {
  const saved = join(scratch, "saved");
  rmSync(saved, { force: true });
  runModel(shipped("nested_modes"), "--stop-time", "3", "--checkpoint", saved);
  const page = await openReport(t, shipped("nested_modes"), "--restore", saved);
  await goTo(page, "3.3");
  assert.deepEqual(await page.locator("#modes output").allTextContents(), [
    "running",
    "cooling",
    "venting",
  ]);
});

test("the page tells of the run as it was", async (t) => {
  const model = written(
    "facts.xml",
    `<model name="Facts"><director class="Continuous" solver="dopri5" stopTime="15"/>
       <property name="n" value="12/6"/><entity name="clock" class="DiscreteClock"/>
       <entity name="p" class="Expression" expression="101325 + 0.2*sin(time)"/>
       <entity name="count" class="Ramp"/><entity name="Plot" class="TimedPlotter"/>
       <entity name="Series" class="SequencePlotter" xUnit="0.01"/>
       <connect from="p" to="Plot"/><connect from="clock" to="count.trigger"/>
       <connect from="count" to="Series"/></model>`,
  );
  const options = "--solver rk4 --step 0.01 --stop-time 6 --set count.step=10".split(" ");
  const page = await openReport(t, model, ...options);
  assert.equal(await page.locator(".problem").count(), 0);
  assert.match(await page.textContent("#parameters"), /12\/6 = 2[^]*count\.step=10/);
  assert.match(await page.textContent("#diagram svg"), /ODESolver = rk4 .* stopTime = 6/);
  await goTo(page, "1.5");
  assertNear((await numbersIn(legendOf(page, 0)))[0], 101325 + 0.2 * Math.sin(1.5), 1e-4);
  await page.mouse.move(...(await placeOn(page, 1, 0.5)));
  assert.deepEqual(await numbersIn(legendOf(page, 1)), [30]);
});

test("there is one cursor, whatever moves it", async (t) => {
  const page = await openReport(t, modalBall);
  const tag = () => page.inputValue("#tag");
  await goTo(page, "2");
  await page.keyboard.press("ArrowRight");
  assert.match(await tag(), /^\(3\.714285\d*, 0\)$/);
  await page.click("#play");
  await page.click("#play");
  assert.ok((await clockOf(page)) > 3.71);

  await goTo(page, "3");
  await page.mouse.dblclick(...(await placeOn(page, 0, 0.5)));
  await page.mouse.move(0, 0);
  assert.equal(await tag(), "t = 3");
  await page.setViewportSize({ width: 1100, height: 1400 });
  await page.waitForFunction(() => {
    const [cursor, chart] = [".chart + .cursor", ".chart"].map((s) =>
      document.querySelector(s).getBoundingClientRect(),
    );
    return Math.abs(cursor.x - chart.x - 68 - (chart.width - 82) / 5) < 2;
  });

  await drag(page, await placeOn(page, 0, 1 / 15), await placeOn(page, 0, 2 / 15));
  await page.click("#later");
  assert.ok(await page.locator(".chart + .cursor").first().isVisible());
});

test("the row that changes is in sight", async (t) => {
  const page = await openReport(t, shipped("newtons_cradle"), "--set", "n=30");
  await goTo(page, "(1, 27)");
  const [cell, holder] = await Promise.all(
    ["td.now.changed", ".steps"].map((part) => page.locator(part).first().boundingBox()),
  );
  assert.ok(cell.y > holder.y && cell.y + cell.height < holder.y + holder.height);
});

test("the diagram leads into states, and marks what is active", async (t) => {
  const page = await openReport(t, shipped("nested_modes"));
  const part = (selector) => page.locator(`.leaf:not([hidden]) ${selector}`);
  const names = (selector) => part(selector).evaluateAll((all) => all.map((e) => e.dataset.name));
  await part("[data-name=oven]").click();
  await goTo(page, "(1, 1)");
  assert.deepEqual(await names(".active"), ["running"]);
  assert.match(await part(".transition.taken").textContent(), /button_isPresent/);
  await page.keyboard.press("ArrowRight");
  assert.deepEqual([await names(".active"), await names(".taken")], [["paused"], []]);
  assert.deepEqual(await names(".door"), ["running"]);
  await part("[data-name=running]").click();
  await part("[data-name=heating]").click();
  assert.equal(await page.textContent("#trail"), "NestedModes›oven›running›heating");
  await goTo(page, "0.5");
  assertNear(
    Number(await part("[data-of='x.state'] title").textContent()),
    2 - 2 * Math.exp(-0.5),
    2e-3,
  );
  await page.click("#trail button");
  assert.equal(await page.textContent("#trail"), "NestedModes");
});

test("the impulse travels along the wires", async (t) => {
  const page = await openReport(t, shipped("newtons_cradle"));
  const impulses = page.locator(".leaf:not([hidden]) [data-of='contacts.impulse'] title");
  for (let microstep = 1; microstep < 5; microstep++) {
    await goTo(page, `(1, ${microstep})`);
    const values = (await impulses.textContent()).split(" ");
    assert.deepEqual([values.indexOf("−1"), values.indexOf("1")], [microstep - 1, microstep]);
  }
});

test("the page of a sweep leaves nothing out", async (t) => {
  const sweep = (model, ...options) => {
    spawnSync(program, ["sweep", model, "-o", reportPath, ...options]);
    return visit(t, pathToFileURL(reportPath).href);
  };
  const queue = await sweep(shipped("queue_mmck"), "--vary", "servers=1,2", "--set", "duration=50");
  assert.match(await queue.textContent("#cases"), /servers.*Exit\.meanAge/);
  assert.match(await queue.textContent("#settings"), /servers1, 2[^]*duration=50/);
  const cradle = await sweep(shipped("newtons_cradle"), "--vary", "e=-1,0,1");
  const [failed, warned] = await cradle.locator(".incidents").allTextContents();
  assert.match(failed, /e=-1.*restitution/);
  assert.match(warned, /e=0.*inelastic collapse/);
});

test("a wire follows its curve, though the plotted signal is straight", async (t) => {
  const model = written(
    "fall.xml",
    `<model name="Fall"><director class="Continuous" stopTime="10"/>
       <entity name="v" class="Expression" expression="time"/><entity name="x" class="Integrator"/>
       <entity name="end" class="Discard"/><entity name="Plot" class="TimedPlotter"/>
       <connect from="v" to="x.derivative, Plot"/><connect from="x" to="end"/></model>`,
  );
  const page = await openReport(t, model);
  for (const time of [3, 5, 7]) {
    await goTo(page, String(time));
    assertNear(Number(await page.textContent("[data-of='x.state'] title")), time ** 2 / 2, 0.05);
  }
});
