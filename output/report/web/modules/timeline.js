// A strip for each state machine, which shows the state that it was in.
import { AXIS_WIDTH, RIGHT_GAP } from "./chart.js";
import { data } from "./data.js";
import { brief, card, html, note, svg, ticksIn } from "./dom.js";
import { moment, pointAtTime, span, valueNow } from "./moment.js";

const STRIP_HEIGHT = 24;
const MOST_STRIPS = 24;
const MOST_KEYS = 14;
const TINTS = ["#b3d9f0", "#f6cfb0", "#b0e3d2", "#eccde0", "#f7e3a8", "#d5dbe1", "#cfc8ee"];

const shareOfSpan = (time) => (time - span.get()[0]) / (span.get()[1] - span.get()[0]);

// The stays of a machine that are in view, as shares of the strip.
function staysOf(track) {
  const { x, y } = data.tracks[track];
  const stays = [];
  for (let i = 0; i < x.length;) {
    const state = y[i];
    const left = Math.max(0, shareOfSpan(x[i]));
    while (y[i] === state) i++;
    const width = Math.min(1, shareOfSpan(x[i] ?? data.end)) - left;
    if (width >= 0 && state !== null) stays.push({ state, left, width });
  }
  return stays;
}

// Stays too brief to see are hairlines. A name is written only where it fits whole.
function drawStays(picture, { track, states }) {
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = `11px ${getComputedStyle(document.body).fontFamily}`;
  const pixels = picture.getBoundingClientRect().width;
  const long = [];
  const short = new Map();
  for (const { state, left, width } of staysOf(track)) {
    const name = states[state];
    const x = `${100 * left}%`;
    const bar = (attributes) =>
      svg("rect", { x, height: "100%", ...attributes }, svg("title", {}, name));
    if (width < 0.002) {
      short.set(Math.round(left * 1000), bar({ width: 1, fill: "#7b8794" }));
      continue;
    }
    long.push(bar({ width: `${100 * width}%`, fill: TINTS[state % TINTS.length] }));
    if (pen.measureText(name).width + 10 < width * pixels)
      long.push(svg("text", { x, dx: 6, y: 16 }, name));
  }
  picture.replaceChildren(...long, ...short.values());
}

function keyOf({ states }) {
  const keys = states.slice(0, MOST_KEYS).map((name, i) => {
    const swatch = html("span", {
      class: "swatch",
      style: `background: ${TINTS[i % TINTS.length]}`,
    });
    return html("span", {}, swatch, name);
  });
  const more = states.length > MOST_KEYS ? `and ${states.length - MOST_KEYS} more` : "";
  return html("span", { class: "key" }, ...keys, more);
}

function strip(machine) {
  const picture = svg("svg", { class: "timeline", height: STRIP_HEIGHT });
  const cursor = html("div", { class: "cursor" });
  const longest = machine.states.reduce((most, name) => Math.max(most, name.length), 1);
  const current = html("output", { style: `width: ${longest + 2}ch` });
  const update = () => {
    const place = shareOfSpan(moment.get().time);
    cursor.hidden = place < 0 || place > 1;
    cursor.style.left = `${100 * place}%`;
    current.value = machine.states[valueNow(machine.track, moment.get())] ?? "·";
  };
  span.follow(() => drawStays(picture, machine));
  span.follow(update);
  moment.follow(update);
  pointAtTime(picture, (event) => {
    const { left, width } = picture.getBoundingClientRect();
    const [from, to] = span.get();
    return from + ((to - from) * (event.clientX - left)) / width;
  });
  const stage = html("div", { class: "stage" }, picture, cursor);
  new ResizeObserver(() => drawStays(picture, machine)).observe(stage);
  const heading = html(
    "div",
    { class: "legend" },
    data.tracks[machine.track].name,
    current,
    keyOf(machine),
  );
  return html("div", {}, heading, stage);
}

function timeAxis() {
  const axis = svg("svg", { class: "timeline axis", height: 18 });
  const tick = (time) => svg("text", { x: `${100 * shareOfSpan(time)}%`, y: 14 }, brief(time, 12));
  span.follow(([from, to]) => axis.replaceChildren(...ticksIn(from, to, 7).map(tick)));
  return axis;
}

export function addTimeline(parent) {
  const strips = data.machines.slice(0, MOST_STRIPS).map(strip);
  const style = `margin: 0 ${RIGHT_GAP}px 0 ${AXIS_WIDTH}px`;
  const section = card("modes", "Modes", html("div", { style }, ...strips, timeAxis()));
  if (data.machines.length > MOST_STRIPS)
    section.append(note(`These are the first ${MOST_STRIPS} of ${data.machines.length} machines.`));
  if (data.machines.some(({ track }) => data.tracks[track].reduced))
    section.append(note("There were too many changes to keep, so brief stays are approximate."));
  parent.insertBefore(section, parent.children[1] ?? null);
}
