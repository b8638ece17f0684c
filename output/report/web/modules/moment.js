// What all views share: the moment that they show, and the span of time that they are zoomed to.
import { data, nearestIn, previous, readingAt } from "./data.js";
import { brief } from "./dom.js";

function shared(value) {
  const listeners = [];
  return {
    get: () => value,
    set(next) {
      value = next;
      listeners.forEach((listener) => listener(value));
    },
    follow(listener) {
      listeners.push(listener);
      listener(value);
    },
  };
}

// Each is {time}, and within an instant also has {instant, microstep}. The moment is the chosen
// one, except while the pointer is over a plot.
export const chosen = shared({ time: data.start });
export const moment = shared(chosen.get());
chosen.follow(moment.set);

const rangeGiven = data.plots.find(({ kind }) => kind === "time")?.xRange;
export const wholeSpan = [rangeGiven?.[0] ?? data.start, rangeGiven?.[1] ?? data.end];
export const span = shared(previous?.zoom?.[0] < data.end ? [...previous.zoom] : wholeSpan);

// A zoomed view goes where the chosen moment does.
export function choose(now) {
  const [from, to] = span.get();
  if (now.time < from || now.time > to) {
    const left = Math.max(Math.min(now.time - (to - from) / 2, data.end - (to - from)), data.start);
    span.set([left, left + (to - from)]);
  }
  chosen.set(now);
}

export const lastMicrostep = ({ changes }) => changes.reduce((last, c) => Math.max(last, c[1]), 0);

// Where there are only events, nothing is present before the first of them.
function firstMicrostep({ changes }) {
  if (data.tracks.some(({ flows, name }) => flows && name !== undefined)) return 0;
  return Math.max(0, changes.find(([track]) => !data.tracks[track].wire)?.[1] ?? 0);
}

export function chooseInstant(instant, microstep = firstMicrostep(instant)) {
  choose({ time: instant.time, instant, microstep: Math.min(microstep, lastMicrostep(instant)) });
}

export function chooseTime(time, microstep) {
  const instant = data.instants.find(
    (each) => Math.abs(each.time - time) <= 1e-12 * Math.abs(time),
  );
  if (instant) chooseInstant(instant, microstep);
  else choose({ time: Math.min(Math.max(time, data.start), data.end) });
}

export const valueNow = (track, now) => readingAt(track, now)?.number ?? NaN;

// A dot is an absent signal.
export function textOf(track, reading, digits = data.tracks[track]?.digits) {
  if (!reading) return "·";
  if (data.tracks[track].kind === "boolean") return String(Boolean(reading.number));
  return reading.text ?? brief(reading.number, digits);
}

// Lets the pointer move the moment over an element, and a click choose it or an instant near it.
// It is drawn to the samples of `tracks` that have no values in between.
export function pointAtTime(element, timeOf, tracks = []) {
  const samples = tracks.filter(({ flows }) => !flows).map(({ x }) => x);
  const width = () => span.get()[1] - span.get()[0];
  const inside = (event) => {
    const time = Math.min(Math.max(timeOf(event), data.start), data.end);
    const sample = nearestIn(samples, time);
    const reach = samples.length === tracks.length ? 1 / 25 : 1 / 150;
    return Math.abs(sample - time) < reach * width() ? sample : time;
  };
  let pressedAt;
  let before;
  element.addEventListener("mousemove", (event) => moment.set({ time: inside(event) }));
  element.addEventListener("mouseleave", () => moment.set(chosen.get()));
  element.addEventListener("mousedown", (event) => {
    pressedAt = event.clientX;
    if (event.detail < 2) before = chosen.get();
  });
  element.addEventListener("dblclick", () => chosen.set(before));
  element.addEventListener("click", (event) => {
    if (Math.abs(event.clientX - pressedAt) > 3) return;
    const time = inside(event);
    const instant = nearestIn([data.instants.map((each) => each.time)], time);
    chooseTime(Math.abs(instant - time) < width() / 50 ? instant : time);
  });
}
