// The microstep view: what each signal does within one instant.
import { changeAt, data, historyOf } from "./data.js";
import { brief, card, html, note } from "./dom.js";
import { chooseInstant, chosen } from "./moment.js";

const COLUMNS = 24;
const ROWS = 30;

const lastMicrostep = ({ changes }) => changes.reduce((last, c) => Math.max(last, c[1]), 0);

function stepCell(instant, track, microstep, current) {
  const change = changeAt(instant, track, microstep);
  const cell = html("td", { click: () => chooseInstant(instant, microstep) });
  cell.textContent = change ? (change.text ?? brief(change.number, 4)) : "·";
  cell.title = change ? (change.text ?? change.number) : "absent";
  cell.classList.toggle("changed", change?.microstep === microstep);
  cell.classList.toggle("now", microstep === current);
  return cell;
}

// A large instant is shown a page at a time, with only the signals that change on that page.
function stepTable(instant, current) {
  const first = current - (current % COLUMNS);
  const length = Math.min(COLUMNS, lastMicrostep(instant) + 1 - first);
  const microsteps = Array.from({ length }, (_, i) => first + i);
  const history = historyOf(instant);
  const named = [...history.keys()].filter((track) => data.tracks[track].name !== undefined);
  const changesHere = (track) => history.get(track).some((c) => microsteps.includes(c.microstep));
  const tracks = (named.length > ROWS ? named.filter(changesHere) : named).sort((a, b) => a - b);
  const heads = microsteps.map((n) => html("th", { class: n === current ? "now" : "" }, n));
  const rows = tracks.map((track) => {
    const { name } = data.tracks[track];
    const cells = microsteps.map((n) => stepCell(instant, track, n, current));
    return html("tr", {}, html("th", { scope: "row", title: name }, name), ...cells);
  });
  return html(
    "table",
    {},
    html("tr", {}, html("th", { scope: "row" }, "microstep"), ...heads),
    ...rows,
  );
}

function omissions() {
  const { instants, instantsSeen, lastInstantCut } = data;
  const more = instantsSeen - instants.length;
  const cut = lastInstantCut ? " The last instant was too large to keep whole." : "";
  return (more ? ` ${more} further instants were not kept.` : "") + cut;
}

export function microstepView() {
  let shown;
  const place = () => data.instants.indexOf(shown.instant);
  const visit = (index) => data.instants[index] && chooseInstant(data.instants[index]);
  const step = (by) => {
    const microstep = Math.min(Math.max(shown.microstep + by, 0), lastMicrostep(shown.instant));
    chooseInstant(shown.instant, microstep);
  };
  const button = (id, label, click) => html("button", { id, click }, label);
  const options = data.instants.map(({ time }) => html("option", {}, `t = ${brief(time, 12)}`));
  const change = () => visit(menu.selectedIndex);
  const menu = html("select", { id: "instant", "aria-label": "Instant", change }, ...options);
  const earlier = button("earlier", "Earlier", () => visit(place() - 1));
  const later = button("later", "Later", () => visit(place() + 1));
  const back = button("back", "← Back", () => step(-1));
  const forward = button("step", "Step →", () => step(1));
  const tag = html("output", { id: "tag" });
  const holder = html("div", { class: "steps" });

  const busiest = data.instants.reduce((a, b) => (b.changes.length > a.changes.length ? b : a));
  chooseInstant(busiest);
  chosen.follow((now) => {
    if (!now.instant) return;
    shown = now;
    menu.selectedIndex = place();
    earlier.disabled = place() === 0;
    later.disabled = place() === data.instants.length - 1;
    back.disabled = now.microstep === 0;
    forward.disabled = now.microstep === lastMicrostep(now.instant);
    tag.value = `(${brief(now.time, 12)}, ${now.microstep})`;
    holder.replaceChildren(stepTable(now.instant, now.microstep));
    holder.scrollLeft = holder.querySelector("th.now").offsetLeft - holder.clientWidth / 2;
  });
  document.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && !event.altKey && !event.target.matches("input, select")) step(by);
  });
  return card(
    "microsteps",
    "Inside an instant",
    html("div", { class: "controls" }, menu, earlier, later),
    html("div", { class: "controls" }, back, forward, tag),
    holder,
    note(`Click a plot to pick an instant; the arrow keys step through it.${omissions()}`),
  );
}
