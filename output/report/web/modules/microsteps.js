// The table at the cursor: within an instant, what each signal that changes does at each microstep.
import { data, historyOf, readingAt } from "./data.js";
import { brief, card, html, note } from "./dom.js";
import { chooseInstant, chooseTime, lastMicrostep, moment, textOf } from "./moment.js";

const COLUMNS = 24;
const ROWS = 30;

const isNamed = (track) => data.tracks[track].name !== undefined;

function cellText(track, now) {
  const reading = readingAt(track, now);
  const machine = data.machines.find((each) => each.track === track);
  if (reading && machine) return machine.states[reading.number];
  return !reading && !now.instant && data.tracks[track].kind === "text"
    ? ""
    : textOf(track, reading);
}

function stepCell(track, now, isCurrent) {
  const click = () => now.instant && chooseInstant(now.instant, now.microstep);
  const cell = html("td", { click }, cellText(track, now));
  const changes = now.instant && historyOf(now.instant).get(track);
  cell.classList.toggle("changed", Boolean(changes?.some((c) => c.microstep === now.microstep)));
  cell.classList.toggle("now", isCurrent);
  return cell;
}

function tableOf(corner, tracks, moments, current) {
  const heads = moments.map((now, i) =>
    html("th", { class: i === current ? "now" : "" }, now.microstep ?? "value"),
  );
  const rows = tracks.map((track) => {
    const { name } = data.tracks[track];
    const cells = moments.map((now, i) => stepCell(track, now, i === current));
    return html("tr", {}, html("th", { scope: "row", title: name }, name), ...cells);
  });
  return html("table", {}, html("tr", {}, html("th", { scope: "row" }, corner), ...heads), ...rows);
}

// A large instant is shown a page at a time, with only the signals that change on that page.
function stepTable(now) {
  const first = now.microstep - (now.microstep % COLUMNS);
  const last = lastMicrostep(now.instant);
  const length = Math.min(COLUMNS, last + 1 - first);
  const moments = Array.from({ length }, (_, i) => ({ ...now, microstep: first + i }));
  const history = historyOf(now.instant);
  const named = [...history.keys()].filter(isNamed);
  const changesHere = (track) =>
    history.get(track).some(({ microstep }) => microstep >= first && microstep < first + length);
  const tracks = (named.length > ROWS ? named.filter(changesHere) : named).sort((a, b) => a - b);
  const corner = last < COLUMNS ? "microstep" : `microstep, to ${last}`;
  return [tableOf(corner, tracks, moments, now.microstep - first)];
}

function timeTable(now) {
  const timed = data.plots.filter(({ kind }) => kind === "time").flatMap(({ series }) => series);
  const tracks = [...timed, ...data.machines].map(({ track }) => track);
  const more = tracks.length > ROWS ? [note(`and ${tracks.length - ROWS} more`)] : [];
  return [tableOf("signal", tracks.slice(0, ROWS), [now], 0), ...more];
}

function omissions() {
  const { instants, instantsSeen, lastInstantCut } = data;
  const more = instantsSeen - instants.length;
  const cut = lastInstantCut ? " The last instant was too large to keep whole." : "";
  return (more ? ` ${more} further instants were not kept.` : "") + cut;
}

export function microstepView() {
  const options = data.instants.map(({ time }) => html("option", {}, `t = ${brief(time, 12)}`));
  const change = () => chooseTime(data.instants[menu.selectedIndex].time);
  const menu = html("select", { id: "instant", "aria-label": "Instant", change }, ...options);
  const holder = html("div", { class: "steps" });
  moment.follow((now) => {
    menu.selectedIndex = data.instants.indexOf(now.instant);
    holder.replaceChildren(...(now.instant ? stepTable(now) : timeTable(now)));
    const changed = holder.querySelector("td.now.changed");
    holder.scrollLeft = holder.querySelector("th.now").offsetLeft - holder.clientWidth / 2;
    if (changed) holder.scrollTop = changed.offsetTop - holder.clientHeight / 2;
  });
  return card(
    "microsteps",
    "At the cursor",
    html("div", { class: "controls" }, menu),
    holder,
    note(
      "Click a plot to pick an instant. It lists the signals that change in it, and the arrow " +
        `keys step through it. A dot is an absent signal.${omissions()}`,
    ),
  );
}
