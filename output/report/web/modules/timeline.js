// A strip for each state machine, which shows the state that it was in.
import { AXIS_WIDTH, RIGHT_GAP } from "./chart.js";
import { data, historyOf, indexAt } from "./data.js";
import { card, html, note, svg } from "./dom.js";
import { moment, pointAtTime, span, valueNow } from "./moment.js";

const STRIP_HEIGHT = 24;
const MOST_STRIPS = 24;
const TINTS = ["#b3d9f0", "#f6cfb0", "#b0e3d2", "#eccde0", "#f7e3a8", "#d5dbe1", "#cfc8ee"];

// The stays of a machine that are in view, as shares of the strip.
function staysOf(track, placeOf) {
  const { x, y } = data.tracks[track];
  const stays = [];
  for (let i = 0; i < x.length;) {
    const state = y[i];
    const left = Math.max(0, placeOf(x[i]));
    while (y[i] === state) i++;
    const width = Math.min(1, placeOf(x[i] ?? data.end)) - left;
    if (width >= 0) stays.push({ state, left, width });
  }
  return stays;
}

const spanOf = ({ left, width }) => ({ x: `${100 * left}%`, width: `${100 * width}%` });

// Stays too brief to see are hairlines, and time in which the machine does not run is blank.
function drawStays({ track, states, hosts }, placeOf) {
  const long = [];
  const short = new Map();
  for (const stay of staysOf(track, placeOf)) {
    const name = states[stay.state];
    const bar = (attributes) =>
      svg("rect", { height: "100%", ...attributes }, svg("title", {}, name));
    if (stay.width < 0.002) {
      short.set(Math.round(stay.left * 1000), bar({ ...spanOf(stay), width: 1, fill: "#7b8794" }));
    } else {
      const label = svg("text", { x: 6, y: 16, "font-size": 11 }, stay.width > 0.05 ? name : "");
      const fill = TINTS[stay.state % TINTS.length];
      long.push(svg("svg", spanOf(stay), bar({ width: "100%", fill }), label));
    }
  }
  const blanks = hosts
    .flatMap((host) => staysOf(host.track, placeOf).filter((s) => !host.states.includes(s.state)))
    .map((stay) => svg("rect", { ...spanOf(stay), height: "100%", fill: "#fff" }));
  return [...long, ...short.values(), ...blanks];
}

function stateOf(track, now) {
  const { x, y } = data.tracks[track];
  const changes = now.instant && historyOf(now.instant).has(track);
  return changes ? valueNow(track, now) : y[indexAt(x, now.time)];
}

function stateNow({ track, states, hosts }, now) {
  const runs = hosts.every((host) => host.states.includes(stateOf(host.track, now)));
  return (runs && states[stateOf(track, now)]) || "–";
}

function strip(machine) {
  const picture = svg("svg", { class: "timeline", height: STRIP_HEIGHT });
  const cursor = html("div", { class: "cursor" });
  const current = html("output");
  const placeOf = (time) => (time - span.get()[0]) / (span.get()[1] - span.get()[0]);
  const update = () => {
    const place = placeOf(moment.get().time);
    cursor.hidden = place < 0 || place > 1;
    cursor.style.left = `${100 * place}%`;
    current.value = stateNow(machine, moment.get());
  };
  span.follow(() => picture.replaceChildren(...drawStays(machine, placeOf)));
  span.follow(update);
  moment.follow(update);
  pointAtTime(picture, (event) => {
    const { left, width } = picture.getBoundingClientRect();
    const [from, to] = span.get();
    return from + ((to - from) * (event.clientX - left)) / width;
  });
  return html(
    "div",
    { style: `margin: 0 ${RIGHT_GAP}px 6px ${AXIS_WIDTH}px` },
    html("div", { class: "legend" }, data.tracks[machine.track].name, current),
    html("div", { class: "stage" }, picture, cursor),
  );
}

export function addTimeline(parent) {
  const section = card("modes", "Modes", ...data.machines.slice(0, MOST_STRIPS).map(strip));
  if (data.machines.length > MOST_STRIPS)
    section.append(note(`These are the first ${MOST_STRIPS} of ${data.machines.length} machines.`));
  if (data.machines.some(({ track }) => data.tracks[track].reduced))
    section.append(note("There were too many changes to keep, so brief stays are approximate."));
  parent.insertBefore(section, parent.children[1] ?? null);
}
