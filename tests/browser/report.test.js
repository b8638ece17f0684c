// The HTML report, as a reader uses it.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { assertNear, numbersIn, openReport, reportPath, shipped, written } from "./harness.js";

const legendOf = (page, plot) => page.locator(".plot").nth(plot).locator(".legend output");
const clockOf = async (page) => Number((await page.textContent("#clock")).replace("t = ", ""));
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
    assert.equal(await page.textContent("#tag"), `(1, ${microstep})`);
    assert.deepEqual(await numbersIn(page.locator(".steps td.now")), velocities);
    assert.deepEqual(await numbersIn(legendOf(page, 0)), velocities);
    assert.deepEqual(await centres(page, "cx"), places);
    assert.equal(await page.locator(".scene .arrow").count(), 1);
    await page.keyboard.press("ArrowRight");
  }
  assert.ok(await page.isDisabled("#step"));
  await page.click("#back");
  assert.equal(await page.textContent("#tag"), "(1, 3)");
});

test("a thousand balls are shown a page at a time", async (t) => {
  const page = await openReport(t, shipped("newtons_cradle"), "--set", "n=1000");
  assert.equal(await page.locator(".scene .body").count(), 1000);
  assert.ok((await page.locator(".steps tr").count()) < 30);
  assert.ok(statSync(reportPath).size < 4e6);
});

test("hovering reads every plot at one time, and a click picks an instant", async (t) => {
  const page = await openReport(t, shipped("bouncing_ball_modal"));
  await page.mouse.move(...(await placeOn(page, 0, 0.7 / 15)));
  const time = await clockOf(page);
  assertNear(time, 0.7, 0.05);
  assertNear((await numbersIn(legendOf(page, 0)))[0], 10 - 4.9 * time ** 2, 0.005);
  assertNear((await numbersIn(legendOf(page, 1)))[0], -9.8 * time, 0.005);
  assert.equal(await page.textContent("#modes output"), "flying");
  await page.mouse.move(...(await placeOn(page, 1, 14 / 15)));
  assert.equal(await page.textContent("#modes output"), "resting");
  await page.mouse.click(...(await placeOn(page, 0, 3.7 / 15)));
  assert.match(await page.textContent("#tag"), /^\(3\.714285\d*, 0\)$/);
});

test("zooming and panning one plot moves the others and the timeline", async (t) => {
  const page = await openReport(t, shipped("bouncing_ball_modal"));
  const middleOfOther = async () => {
    await page.mouse.move(...(await placeOn(page, 1, 0.5)));
    return clockOf(page);
  };
  const states = () => page.locator(".timeline text").allTextContents();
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
  assert.deepEqual(await statesAt(1.5), ["paused", "–", "–"]);
  assert.deepEqual(await statesAt(3.5), ["running", "cooling", "venting"]);
  assert.deepEqual(await statesAt(5.5), ["running", "heating", "–"]);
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
  assert.equal(await page.textContent("#tag"), "(2500, 0)");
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
    /t = 0\.[1-9]|t = [1-9]\./.test(document.querySelector("#clock").value),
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
  const [{ x, y }] = JSON.parse(await page.textContent("#data")).tracks;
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
  assert.match(await page.textContent(".figure .note"), /t = 5 .*\(−9\.3702, 26\.708\)/);
  const width = () => page.$eval("#diagram svg", (picture) => picture.viewBox.baseVal.width);
  const whole = await width();
  await page.dblclick("#diagram svg");
  assertNear(await width(), 0.4 * whole, 0.01);
});
