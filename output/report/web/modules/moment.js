// What all views share: the moment that they show, and the span of time that they are zoomed to.
import { changeAt, data, historyOf, valueAt } from "./data.js";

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

export const span = shared([data.start, data.end]);

export function chooseInstant(instant, microstep = 0) {
  chosen.set({ time: instant.time, instant, microstep });
}

export function valueNow(track, { time, instant, microstep }) {
  if (!instant || !historyOf(instant).has(track)) return valueAt(data.tracks[track], time);
  return changeAt(instant, track, microstep)?.number ?? NaN;
}

// Lets the pointer move the moment over an element, and a click choose it or an instant near it.
export function pointAtTime(element, timeOf) {
  const inside = (event) => Math.min(Math.max(timeOf(event), data.start), data.end);
  let pressedAt;
  element.addEventListener("mousemove", (event) => moment.set({ time: inside(event) }));
  element.addEventListener("mouseleave", () => moment.set(chosen.get()));
  element.addEventListener("mousedown", (event) => (pressedAt = event.clientX));
  element.addEventListener("click", (event) => {
    if (Math.abs(event.clientX - pressedAt) > 3) return;
    const time = inside(event);
    const distance = (instant) => Math.abs(instant.time - time);
    const [from, to] = span.get();
    const near = data.instants.filter((instant) => distance(instant) < (to - from) / 50);
    if (near.length) chooseInstant(near.reduce((a, b) => (distance(b) < distance(a) ? b : a)));
    else chosen.set({ time });
  });
}
