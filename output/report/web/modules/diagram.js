// The diagram as a way into the hierarchy: one sheet at a time, with the run shown on it.
import { data, historyOf, previous, readingAt } from "./data.js";
import { html, note, svg } from "./dom.js";
import { moment, textOf, valueNow } from "./moment.js";
import { makeZoomable } from "./zoom.js";

const LONGEST_LABEL = 16;

// The names of the composites that have been entered.
export let entered = [];

const doorsOf = (leaf) => [...leaf.querySelectorAll("nav button")];
const doorTo = (leaf, name) => doorsOf(leaf).find((door) => door.textContent === name);

// A wire that is absent has no label; one whose samples were thinned has a rough one.
function showWire(wire, label, tracks, now) {
  const readings = tracks.map((track) => (track === null ? undefined : readingAt(track, now)));
  const isKnown = readings.some(Boolean) && !now.instant?.lacksWires;
  const isExact = (track, i) =>
    !data.tracks[track]?.reduced || readings[i]?.microstep !== undefined;
  const list = (digits) =>
    (tracks.every(isExact) ? "" : "≈") +
    tracks.map((track, i) => textOf(track, readings[i], digits)).join(" ");
  const text = isKnown ? list(tracks.length > 1 ? 2 : 4) : "";
  const cut =
    text.length > LONGEST_LABEL
      ? `${text.slice(0, text.lastIndexOf(" ", LONGEST_LABEL) + 1 || LONGEST_LABEL)}…`
      : text;
  const isNew = (reading) => now.instant && reading?.microstep === now.microstep;
  label.replaceChildren(cut, svg("title", {}, isKnown ? list() : ""));
  wire.classList.toggle("changed", isKnown && readings.some(isNew));
}

function showMachine(leaf, now) {
  const machine = data.machines.find(({ path }) => path === entered.join("."));
  const state = machine?.states[valueNow(machine.track, now)];
  const changes = (now.instant && historyOf(now.instant).get(machine?.track)) ?? [];
  const taken = changes.filter((c) => c.microstep === now.microstep + 1).map((c) => c.transition);
  for (const box of leaf.querySelectorAll(".state"))
    box.classList.toggle("active", box.dataset.name === state);
  for (const part of leaf.querySelectorAll(".transition, .arc"))
    part.classList.toggle("taken", taken.includes(part.dataset.name));
}

// Returns its wires, each with its label. A port that has several labels only the first.
function prepareLeaf(leaf, enter) {
  const picture = leaf.querySelector("svg");
  makeZoomable(picture);
  doorsOf(leaf).forEach((door) => door.addEventListener("click", () => enter(door.textContent)));
  for (const box of leaf.querySelectorAll(".composite, .state, .transition")) {
    const { name, refinements } = box.dataset;
    const door = doorTo(leaf, box.matches(".composite") ? name : refinements.split(",")[0].trim());
    if (!door) continue;
    door.hidden = true;
    box.classList.add("door");
    box.setAttribute("tabindex", 0);
    box.addEventListener("click", () => door.click());
    box.addEventListener("keydown", ({ key }) => key === "Enter" && door.click());
  }
  const labelled = new Set();
  return [...leaf.querySelectorAll("[data-port]")].map((wire) => {
    const [x, y] = wire.dataset.at.split(" ");
    const label = svg("text", { class: "value", x, y: y - 4, "data-of": wire.dataset.port });
    if (!labelled.has(wire.dataset.port)) wire.parentNode.parentNode.append(label);
    labelled.add(wire.dataset.port);
    return [wire, label];
  });
}

export function walkDiagram(section) {
  const leaves = [...section.querySelectorAll(".leaf")];
  const trail = html("div", { id: "trail", class: "controls" });
  const remark = note("");
  const wires = leaves.map((leaf) => prepareLeaf(leaf, (name) => go([...entered, name])));
  let index = 0;
  const show = (now) => {
    showMachine(leaves[index], now);
    for (const [wire, label] of wires[index])
      showWire(wire, label, data.wires[[...entered, wire.dataset.port].join(".")] ?? [], now);
    remark.textContent = !data.followsWires
      ? "The values on the wires were not kept, as the model is large or the run is saved."
      : now.instant?.lacksWires
        ? "The values on the wires were not kept for this instant."
        : "Click a blue box to enter it. A wire has its value at the cursor, and is orange at a microstep that changes it.";
  };
  const go = (path) => {
    entered = [];
    index = 0;
    for (const name of path) {
      const door = doorTo(leaves[index], name);
      if (!door) break;
      entered.push(name);
      index = Number(door.dataset.sheet);
    }
    leaves.forEach((leaf, i) => (leaf.hidden = i !== index));
    const steps = [document.title, ...entered].map((name, depth) =>
      html("button", { click: () => go(entered.slice(0, depth)) }, name),
    );
    steps.at(-1).disabled = true;
    trail.replaceChildren(...steps.flatMap((step) => ["›", step]).slice(1));
    show(moment.get());
  };
  section.querySelector("h2").after(trail);
  section.append(remark);
  go(previous?.path ?? []);
  moment.follow(show);
}
