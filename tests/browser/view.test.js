// `epicycle view`: editing in the browser, and what the server refuses.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { program, scratch, shipped, visit, written } from "./harness.js";

// The server must end cleanly on SIGINT, and leave no file behind.
async function serve(t, model) {
  const TMPDIR = mkdtempSync(join(scratch, "view-"));
  const server = spawn(program, ["view", model], { env: { ...process.env, TMPDIR } });
  t.after(async () => {
    server.kill("SIGINT");
    assert.deepEqual(await once(server, "exit"), [0, null]);
    assert.deepEqual(readdirSync(TMPDIR), []);
  });
  const [line] = await once(server.stdout, "data");
  return String(line).match(/http:\S+/)[0];
}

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
  await shows(page, "#statistics td", "dopri5");
  assert.equal(await page.inputValue("[name=n]"), "5");
});

test("errors show in the page, and saving the file reloads it", async (t) => {
  const source = readFileSync(shipped("newtons_cradle"), "utf8");
  const page = await visit(t, await serve(t, written("model.xml", "<model><entity")));
  await says(page, "#errors", "model.xml:1");
  written("model.xml", source.replace("NewtonsCradle", "Saved"));
  await shows(page, "h1", "Saved");
  await edit(page, "[name=e]", "liftde");
  await says(page, "#errors", "did you mean 'lifted'");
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
});

test("requests that name another host or origin are refused", async (t) => {
  const url = new URL(await serve(t, shipped("newtons_cradle")));
  const statusOf = async (method, path, headers) => {
    const [reply] = await once(request(new URL(path, url), { method, headers }).end(), "response");
    return reply.resume().statusCode;
  };
  assert.equal(url.hostname, "127.0.0.1");
  assert.equal(await statusOf("GET", "state", { host: `localhost:${url.port}` }), 200);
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
