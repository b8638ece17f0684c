// Puts the shared cursor on a static figure: a line on a plot against time, a dot on an XY plot.
import { data, valueAt } from "./data.js";
import { brief, note, pointIn, setAttributes, svg } from "./dom.js";
import { moment, pointAtTime, valueNow } from "./moment.js";

const MOST_READOUTS = 8;

function frameOf(picture) {
  const frame = picture.querySelector(".frame");
  const [left, right, low, high] = frame.dataset.range.split(" ").map(Number);
  const { x, y, width, height } = frame.getBBox();
  return {
    top: y,
    bottom: y + height,
    across: (value) => x + (width * (value - left)) / (right - left),
    down: (value) => y + (height * (high - value)) / (high - low),
    valueAcross: (place) => left + ((right - left) * (place - x)) / width,
  };
}

function followTime(picture, plot, frame, tell) {
  const line = svg("path", { stroke: "var(--ink)", "stroke-dasharray": 3 });
  picture.append(line);
  pointAtTime(picture, (event) => frame.valueAcross(pointIn(picture, event).x));
  moment.follow((now) => {
    line.setAttribute("d", `M${frame.across(now.time)} ${frame.top}V${frame.bottom}`);
    tell(now, ({ track }) => brief(valueNow(track, now)));
  });
}

function timeNearest(plot, frame, pointer) {
  let best = { distance: Infinity };
  for (const { track, times } of plot.series) {
    const { x, y } = data.tracks[track];
    times.forEach((time, i) => {
      const distance = Math.hypot(frame.across(x[i]) - pointer.x, frame.down(y[i]) - pointer.y);
      if (distance < best.distance) best = { distance, time };
    });
  }
  return best.time;
}

function followPath(picture, plot, frame, tell) {
  const dots = svg("path", { stroke: "var(--ink)", "stroke-width": 9 });
  picture.append(setAttributes(dots, { "stroke-linecap": "round" }));
  pointAtTime(picture, (event) => timeNearest(plot, frame, pointIn(picture, event)));
  moment.follow((now) => {
    const pointOf = ({ track, times }) =>
      ["x", "y"].map((axis) =>
        valueAt({ x: times, y: data.tracks[track][axis], holds: true }, now.time),
      );
    const points = plot.series.map(pointOf).filter((point) => point.every(Number.isFinite));
    const moves = points.map(([x, y]) => `M${frame.across(x)} ${frame.down(y)}h0`);
    dots.setAttribute("d", moves.join(""));
    tell(
      now,
      (series) =>
        `(${pointOf(series)
          .map((value) => brief(value))
          .join(", ")})`,
    );
  });
}

export function addFigureCursor(section, picture, plot) {
  const follow = { time: followTime, xy: followPath }[plot.kind];
  if (!follow || plot.xLog || (plot.yLog && plot.kind === "xy") || !(data.end > data.start)) return;
  const readout = section.appendChild(note(""));
  follow(picture, plot, frameOf(picture), (now, textOf) => {
    const shown = plot.series.slice(0, MOST_READOUTS);
    const values = shown.map((series) => `${series.name ?? "value"} ${textOf(series)}`);
    readout.textContent = [`t = ${brief(now.time)}`, ...values].join("  ·  ");
  });
}
