// What the browser tests share: the program, a scratch folder, and Chromium.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("../..", import.meta.url));
export const program = resolve(root, process.env.EPICYCLE ?? "build/epicycle");
export const shipped = (name) => join(root, "models", `${name}.xml`);
export const modalBall = join(root, "tests", "stored", "ball.xml");
export const scratch = mkdtempSync(join(tmpdir(), "epicycle-test-"));

export const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath("chromium"),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
});
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

export function written(name, text) {
  writeFileSync(join(scratch, name), text);
  return join(scratch, name);
}

// The test fails if the page throws, or asks for anything from elsewhere.
export async function visit(t, url) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 1400 } });
  page.setDefaultTimeout(20000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "request",
    (request) => request.url().startsWith(url.split("?")[0]) || faults.push(request.url()),
  );
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export const reportPath = join(scratch, "report.html");

// The exit status.
export const runModel = (model, ...options) =>
  spawnSync(program, ["run", model, "--quiet", ...options]).status;

export function openReport(t, model, ...options) {
  assert.equal(runModel(model, "-o", reportPath, ...options), 0);
  return visit(t, pathToFileURL(reportPath).href);
}

export const numbersIn = async (locator) =>
  (await locator.allTextContents()).map((text) => Number(text.replace("−", "-")));

export function assertNear(got, want, tolerance) {
  assert.ok(Math.abs(got - want) <= tolerance, `${got} is not within ${tolerance} of ${want}`);
}
