// `epicycle view`: editing in the browser, and what the server refuses.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { modalBall, program, runModel, scratch, shipped, visit, written } from "./harness.js";

// The server must end cleanly on SIGINT, and leave no file behind.
async function start(t, model, ...options) {
  const TMPDIR = mkdtempSync(join(scratch, "view-"));
  const server = spawn(program, ["view", model, ...options], { env: { ...process.env, TMPDIR } });
  const exit = once(server, "exit");
  const stop = async () => {
    server.kill("SIGINT");
    assert.deepEqual(await exit, [0, null]);
    assert.deepEqual(readdirSync(TMPDIR), []);
  };
  t.after(stop);
  const [line] = await once(server.stdout, "data");
  return { url: String(line).match(/http:\S+/)[0], stop };
}
const serve = async (t, model) => (await start(t, model)).url;

const cradle = readFileSync(shipped("newtons_cradle"), "utf8");
const withRestitution = (text) =>
  cradle.replace('name="e" value="1.0"', `name="e" value="${text}"`);

const reportIn = (page) => page.frameLocator("iframe:not(.loading) >> nth=0");
const shows = (page, selector, hasText) =>
  reportIn(page).locator(selector, { hasText }).first().waitFor();
const says = (page, selector, hasText) => page.locator(selector, { hasText }).waitFor();

async function edit(page, selector, text) {
  await page.fill(selector, text);
  await page.press(selector, "Enter");
}

test("a parameter, the solver and the stop time rerun the model", async (t) => {
  const page = await visit(t, await serve(t, shipped("newtons_cradle")));
  await edit(page, "[name=n]", "3 + 4");
  await shows(page, ".steps th", "v7");
  await edit(page, "#solver", "rk8pd");
  await shows(page, "#statistics td", "rk8pd");
  await edit(page, "#stop-time", "1.75");
  await shows(page, "#statistics td", "1.75");
  assert.equal(await reportIn(page).locator(".scene .body").count(), 7);
  await page.click("#reset");
  await reportIn(page).locator("#parameters", { hasNotText: "--s" }).waitFor();
  assert.equal(await page.inputValue("[name=n]"), "5");
});

test("every solver that the page offers runs, and auto is one", async (t) => {
  const page = await visit(t, await serve(t, shipped("lorenz")));
  await page.locator("#solvers option", { hasText: "auto" }).waitFor({ state: "attached" });
  const names = await page.locator("#solvers option").allTextContents();
  assert.ok(["auto", "bdf", "liqss3", "ExplicitRK45Solver"].every((name) => names.includes(name)));
  for (const name of names) {
    const model = shipped(/^(LI)?QSS/.test(name) ? "bouncing_ball_qss" : "bang_bang");
    assert.equal(runModel(model, "--solver", name, "--stop-time", "0.01"), 0, name);
  }
});

test("errors show in the page, and saving the file reloads it", async (t) => {
  const source = readFileSync(shipped("newtons_cradle"), "utf8");
  const page = await visit(t, await serve(t, written("model.xml", "<model><entity")));
  await says(page, "#errors", "model.xml:1");
  written("model.xml", source.replace("NewtonsCradle", "Saved"));
  await shows(page, "h1", "Saved");
  await edit(page, "[name=e]", "liftde");
  await says(page, "#errors", /^epicycle: error: e: .*did you mean 'lifted'/);
  await edit(page, "[name=e]", "0.5");
  await page.locator("#errors").waitFor({ state: "hidden" });
});

test("an endless run can be cancelled, and shows what it had", async (t) => {
  const page = await visit(t, await serve(t, shipped("lorenz")));
  await shows(page, "h1", "Lorenz");
  await edit(page, "#stop-time", "1e8");
  await says(page, "#status", /Running for (?!0\.[0-4])/);
  await page.click("#cancel");
  await says(page, "#status", "Cancelled");
  await shows(page, ".problem", "interrupted");
  await page.click("#run");
  await page.waitForFunction(() => document.querySelector("progress:not([hidden])")?.value > 0);
});

test("each tab has its own settings, and keeps them when it is loaded again", async (t) => {
  const url = await serve(t, shipped("newtons_cradle"));
  const first = await visit(t, url);
  await edit(first, "[name=n]", "7");
  await shows(first, ".steps th", "v7");
  const second = await visit(t, url);
  await shows(second, ".steps th", "v5");
  assert.equal(await reportIn(second).locator(".scene .body").count(), 5);
  assert.equal(await reportIn(first).locator(".scene .body").count(), 7);
  await first.reload();
  await shows(first, ".steps th", "v7");
  assert.equal(await first.inputValue("[name=n]"), "7");
});

test("a page does not pass for that of a new server on its port", async (t) => {
  const { url, stop } = await start(t, shipped("newtons_cradle"));
  const page = await visit(t, url);
  await says(page, "#status", "Ran in");
  await stop();
  await start(t, shipped("lorenz"), "--port", new URL(url).port);
  await page.waitForResponse((reply) => reply.status() === 403);
  await says(page, "#errors", "has stopped");
  assert.equal(await page.getAttribute("main", "class"), "stale");
});

test("a field follows the file, but not while one types", async (t) => {
  const page = await visit(t, await serve(t, written("model.xml", cradle)));
  await page.focus("[name=e]");
  written("model.xml", withRestitution("0.8"));
  await page.waitForFunction(() => document.querySelector("[name=e]").value === "0.8");
  await edit(page, "[name=e]", "0.9");
  await shows(page, "#parameters", "e=0.9");
  await edit(page, "[name=e]", "");
  await reportIn(page).locator("#parameters", { hasNotText: "e=0.9" }).waitFor();
  await page.keyboard.type("0.5");
  assert.equal(await page.inputValue("[name=e]"), "0.5");
});

test("an edit hides no new value in the file, and goes with its parameter", async (t) => {
  const page = await visit(t, `${await serve(t, written("model.xml", cradle))}?set=e%3D0.9`);
  await says(page, "small", "file: 1.0");
  written("model.xml", withRestitution("0.7"));
  await says(page, "small", "file: 0.7");
  written("model.xml", cradle.replace('name="e"', 'name="r"').replace('n="e"', 'n="r"'));
  await says(page, "#notice", "no longer has e");
  await shows(page, "#parameters th", /^r$/);
  assert.equal(new URL(page.url()).search, "");
  assert.equal(await page.textContent("#errors"), "");
});

test("saving a class or a data file runs it again", async (t) => {
  const gain = (factor) =>
    written("Gain.xml", `<class name="Gain" extends="Scale" factor="${factor}"/>`);
  gain(2);
  const model = written(
    "reader.xml",
    `<model name="Reader"><director class="SDF" period="1" iterations="2"/>
       <entity name="data" class="CSVReader" fileOrURL="data.csv"/><entity name="gain" class="Gain"/>
       <entity name="x" class="Expression" expression="row.x"/><entity name="Plot" class="TimedPlotter"/>
       <connect from="data.output" to="x.row"/><connect from="x" to="gain"/>
       <connect from="gain" to="Plot"/></model>`,
  );
  const page = await visit(t, await serve(t, model));
  await says(page, "#errors", "data.csv");
  written("data.csv", "x\n3\n4\n");
  await shows(page, ".legend output", /^6$/);
  gain(10);
  await shows(page, ".legend output", /^30$/);
  written("data.csv", "x\n5\n4\n");
  await shows(page, ".legend output", /^50$/);
});

test("a run that fails leaves the last good plot, and says why once", async (t) => {
  const page = await visit(t, await serve(t, shipped("newtons_cradle")));
  await shows(page, ".steps th", "v5");
  assert.equal(await page.getAttribute("#stop-time", "placeholder"), "2");
  await edit(page, "[name=e]", "-1");
  await says(page, "#errors", "restitution");
  await says(page, "#behind", "no edits");
  assert.equal((await page.textContent("#errors")).match(/error:/g).length, 1);
  assert.equal(await reportIn(page).locator(".problem").count(), 0);
  assert.equal(await reportIn(page).locator(".scene .body").count(), 5);
  assert.equal(await page.getAttribute("#stop-time", "placeholder"), "2");
});

test("a number is dragged, the zoom stays, and the previous run is faint", async (t) => {
  const page = await visit(t, await serve(t, modalBall));
  const drag = async (locator, from, to) => {
    const { x, y, height } = await locator.boundingBox();
    await page.mouse.move(x + from, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + to, y + height / 2, { steps: 3 });
    await page.mouse.up();
  };
  const axis = () => reportIn(page).locator(".axis text").allTextContents();
  await says(page, "#status", "Ran in");
  const whole = await axis();
  await drag(reportIn(page).locator(".chart").first(), 150, 300);
  const zoomed = await axis();
  assert.notDeepEqual(zoomed, whole);
  await drag(page.locator("label:has([name=e]) span"), 2, -29);
  await shows(page, "#parameters", "e=0.75");
  await shows(page, ".note", "previous run");
  assert.deepEqual(await axis(), zoomed);
});

test("requests that name another host or origin are refused", async (t) => {
  const url = new URL(await serve(t, shipped("newtons_cradle")));
  const statusOf = async (method, path, headers) => {
    const [reply] = await once(request(new URL(path, url), { method, headers }).end(), "response");
    return reply.resume().statusCode;
  };
  assert.equal(url.hostname, "127.0.0.1");
  assert.equal(await statusOf("GET", "view.js", { host: `localhost:${url.port}` }), 200);
  assert.equal(await statusOf("POST", "run?set=n%3D3", { origin: url.origin }), 200);
  assert.equal(await statusOf("GET", "report", { host: `other.invalid:${url.port}` }), 403);
  assert.equal(await statusOf("GET", "report", { "sec-fetch-site": "cross-site" }), 403);
  for (const origin of ["http://other.invalid", "null", `${url.origin}0`])
    assert.equal(await statusOf("POST", "run", { origin }), 403);
  assert.equal(await statusOf("GET", "/report"), 403);
  assert.equal(await statusOf("POST", `/${"0".repeat(32)}/run`), 403);
  assert.equal(await statusOf("GET", "run"), 404);
  assert.equal(await statusOf("POST", "run?output=x.csv"), 400);
});
