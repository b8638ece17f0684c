// For every shipped model: the page reads out what the run's own table has, absence included.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { reportPath, runModel, scratch, shipped, visit } from "./harness.js";

const MOST_ROWS = 120;

function tableIn(path) {
  const cellsOf = (line) =>
    line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/).map((cell) => cell.replace(/^"|"$/g, ""));
  const [headings, ...rows] = readFileSync(path, "utf8").trimEnd().split("\n").map(cellsOf);
  return { headings, rows };
}

// In the page: puts the cursor at each tag, and gives what it then shows, by signal.
function readAt(tags) {
  const input = document.getElementById("tag");
  const { tracks, plots, machines } = JSON.parse(document.getElementById("data").textContent);
  const sections = [...document.querySelectorAll(".plot")].filter(
    (_, i) => plots[i].kind === "time",
  );
  const keys = sections.flatMap((section) => [...section.querySelectorAll(".legend button")]);
  const readings = tags.map(([time, microstep]) => {
    input.value = `(${time}, ${microstep})`;
    input.dispatchEvent(new Event("change"));
    const legend = keys.map((key) => [key.title, key.querySelector("output").value]);
    const cells = [...document.querySelectorAll(".steps td.now")];
    const table = cells
      .map((cell) => [cell.parentNode.firstChild.title, cell.textContent])
      .filter(([name]) => !machines.some(({ track }) => tracks[track].name === name));
    return { shown: input.value.match(/, (\d+)\)/)?.[1], values: [...legend, ...table] };
  });
  return { readings, tracks: tracks.map((track) => ({ ...track, x: undefined, y: undefined })) };
}

function compare(text, cell, track, where) {
  // A smooth token stands for a curve, and a thinned signal lacks samples; the page says so.
  if (cell === "" && track.flows && !track.dense) return;
  if (track.reduced && !track.flows && text === "·") return;
  assert.equal(text === "·", cell === "", `${where} reads ${text}, and the table has '${cell}'`);
  if (cell === "" || track.reduced || Number.isNaN(Number(cell))) return;
  const error = Math.abs(Number(text.replace("−", "-")) - cell);
  assert.ok(error <= 6e-5 * Math.abs(cell), `${where} reads ${text}, not ${cell}`);
}

for (const file of readdirSync(dirname(shipped("any"))).filter((name) => name.endsWith(".xml")))
  test(`the page of ${file} agrees with its table`, async (t) => {
    const model = shipped(file.slice(0, -4));
    const [beside, alone] = ["beside.csv", "alone.csv"].map((name) => join(scratch, name));
    rmSync(reportPath, { force: true });
    const status = runModel(model, "--seed", "1", "-o", reportPath, "-o", beside);
    if (!existsSync(reportPath)) return assert.equal(status, 3);
    runModel(model, "--seed", "1", "-o", alone);
    assert.ok(readFileSync(beside).equals(readFileSync(alone)), "the report changes the table");
    const page = await visit(t, pathToFileURL(reportPath).href);
    if (!(await page.locator("#tag").count())) return;

    const { headings, rows } = tableIn(beside);
    const spread = (list) => list.filter((_, i) => i % Math.ceil(list.length / MOST_ROWS) === 0);
    const picked = [true, false].flatMap((late) =>
      spread(rows.filter((row) => row[1] > 0 === late)),
    );
    const { readings, tracks } = await page.evaluate(
      readAt,
      picked.map((row) => row.slice(0, 2)),
    );
    const byTime = rows.reduce(
      (map, row) => map.set(row[0], [...(map.get(row[0]) ?? []), row]),
      new Map(),
    );
    let compared = 0;
    readings.forEach(({ shown, values }, i) => {
      // Outside the instants that it keeps, the page shows the last value at a time.
      const there = byTime
        .get(picked[i][0])
        .filter((row) => shown === undefined || row[1] === shown);
      for (const [name, text] of values) {
        const column = headings.indexOf(name);
        if (column < 0) continue;
        const cell = there.findLast((row) => row[column] !== "")?.[column] ?? "";
        compare(
          text,
          cell,
          tracks.find((track) => track.name === name),
          `${name} at (${picked[i][0]}, ${shown})`,
        );
        compared++;
      }
    });
    assert.ok(compared > 0);
  });
