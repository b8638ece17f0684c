// The report and the live page in a second engine. Playwright drives only its own build of Firefox.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { onPath, program, shipped } from "./harness.js";

test("Firefox reruns the cradle, and steps through its impact", async (t) => {
  const server = spawn(program, ["view", shipped("newtons_cradle")]);
  t.after(() => server.kill("SIGINT"));
  const [line] = await once(server.stdout, "data");
  const executablePath = process.env.FIREFOX ?? onPath("firefox-esr") ?? onPath("firefox");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(`${String(line).match(/http:\S+/)[0]}?set=n%3D3`);
  await page.waitForFunction(() => document.getElementById("status").value.startsWith("Ran in"));
  const seen = await page.evaluate(() => {
    const report = document.querySelector("iframe").contentDocument;
    report.getElementById("step").click();
    const velocities = [...report.querySelectorAll(".plot:first-of-type output")];
    const wire = report.querySelector("[data-of='contacts.impulse'] title");
    return [report.getElementById("tag").value, velocities.map((v) => v.value), wire.textContent];
  });
  assert.deepEqual(seen.slice(0, 2), ["(1, 1)", ["0", "1", "0"]]);
  assert.match(seen[2], /^−1 1/);
  assert.deepEqual(faults, []);
});
