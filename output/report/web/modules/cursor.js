// The bar that always shows the tag of the cursor, and moves it.
import { data } from "./data.js";
import { brief, html } from "./dom.js";
import { chooseInstant, chooseTime, chosen, lastMicrostep, moment, span } from "./moment.js";

const instantAfter = ({ time }) => data.instants.find((instant) => instant.time > time);
const instantBefore = ({ time }) => data.instants.findLast((instant) => instant.time < time);

// Within an instant it is a microstep; from any other time, the way into the nearest instant.
function stepFrom(now, by) {
  if (now.instant) {
    const microstep = now.microstep + by;
    return microstep >= 0 && microstep <= lastMicrostep(now.instant) && [now.instant, microstep];
  }
  const instant = by > 0 ? instantAfter(now) : instantBefore(now);
  return instant && [instant, by > 0 ? 0 : lastMicrostep(instant)];
}

// A time between samples has only the digits that the zoom can tell apart.
function tagText({ time, instant, microstep }) {
  if (instant) return `(${brief(time, 12)}, ${microstep})`;
  const [from, to] = span.get();
  return `t = ${brief(time, Math.min(15, 5 + Math.max(0, Math.ceil(Math.log10(Math.abs(time) / (to - from)) || 0))))}`;
}

export function cursorBar() {
  const moves = [
    ["earlier", "Earlier instant", (now) => instantBefore(now) && [instantBefore(now)]],
    ["back", "← Back", (now) => stepFrom(now, -1)],
    ["step", "Step →", (now) => stepFrom(now, 1)],
    ["later", "Later instant", (now) => instantAfter(now) && [instantAfter(now)]],
  ];
  const buttons = moves.map(([id, label, target]) => {
    const button = html(
      "button",
      { id, click: () => chooseInstant(...target(chosen.get())) },
      label,
    );
    chosen.follow((now) => (button.disabled = !target(now)));
    return button;
  });
  const change = () => {
    const [time, microstep] = tag.value.replaceAll("−", "-").match(/-?[\d.]+(e[-+]?\d+)?/gi) ?? [];
    if (Number.isFinite(Number(time)))
      chooseTime(Number(time), microstep && Math.max(0, Math.trunc(microstep) || 0));
    else moment.set(chosen.get());
  };
  const title = "Type a time, or a time and a microstep";
  const tag = html("input", { id: "tag", title, "aria-label": "Cursor", change });
  moment.follow((now) => (tag.value = tagText(now)));
  document.addEventListener("keydown", (event) => {
    const button = { ArrowLeft: buttons[1], ArrowRight: buttons[2] }[event.key];
    if (!event.altKey && !event.target.matches("input, select")) button?.click();
  });
  return html(
    "div",
    { id: "cursor", class: "controls" },
    tag,
    ...(data.instants.length ? buttons : []),
  );
}
