// Brings a static figure to life: its marks zoom within its axes, and it has the shared cursor, as
// a line on a plot against time or as dots on an XY plot.
import { data, readingAt, trackBefore, valueAt } from "./data.js";
import { brief, note, pointIn, svg, ticksIn } from "./dom.js";
import { moment, pointAtTime, textOf } from "./moment.js";
import { makeZoomable } from "./zoom.js";

const MOST_READOUTS = 8;

// Between values and places among the marks.
function scaleOf(low, high, start, end, isLogarithmic) {
  const level = (value) => (isLogarithmic ? Math.log10(value) : value);
  return {
    place: (value) => start + ((end - start) * (level(value) - low)) / (high - low),
    valueAt(place) {
      const at = low + ((high - low) * (place - start)) / (end - start);
      return isLogarithmic ? 10 ** at : at;
    },
  };
}

function frameOf(picture, plot) {
  const frame = picture.querySelector(".frame");
  const [left, right, low, high] = frame.dataset.range.split(" ").map(Number);
  const [x, y, width, height] = ["x", "y", "width", "height"].map((n) =>
    Number(frame.getAttribute(n)),
  );
  return {
    x: scaleOf(left, right, x, x + width, plot.xLog),
    y: scaleOf(low, high, y + height, y, plot.yLog),
    left: x,
    right: x + width,
    top: y,
    bottom: y + height,
  };
}

function zoomedTicks(marks, frame) {
  const view = marks.viewBox.baseVal;
  const zoom = marks.width.baseVal.value / view.width;
  const ticksOf = (axis, from, to, count) => {
    const origin = marks[axis].baseVal.value;
    const ends = [from, to].map((place) =>
      frame[axis].valueAt(view[axis] + (place - origin) / zoom),
    );
    const placed = (value) => origin + (frame[axis].place(value) - view[axis]) * zoom;
    return ticksIn(...ends, count).map((value) => [placed(value), brief(value, 10)]);
  };
  const { left, right, top, bottom } = frame;
  const tick = (d, attributes, label) => [
    svg("path", { d, stroke: "#e8ecf0" }),
    svg("text", attributes, label),
  ];
  return [
    ...ticksOf("x", left, right, 7).flatMap(([x, label]) =>
      tick(`M${x} ${top}V${bottom + 4}`, { x, y: bottom + 16, "text-anchor": "middle" }, label),
    ),
    ...ticksOf("y", bottom, top, 5).flatMap(([y, label]) =>
      tick(`M${left - 4} ${y}H${right}`, { x: left - 6, y: y + 4, "text-anchor": "end" }, label),
    ),
  ];
}

const movesThrough = (frame, points, pen) =>
  points
    .map(([x, y]) => `${frame.x.place(x ?? NaN)} ${frame.y.place(y ?? NaN)}`)
    .map((at) => (/NaN|Infinity/.test(at) ? "" : at))
    .map((at, i, all) => at && (pen ? `M${at}${pen}` : `${all[i - 1] ? "L" : "M"}${at}`))
    .join("");

function drawPrevious(marks, plot, frame) {
  for (const series of plot.series) {
    const before = ["time", "xy", "sequence"].includes(plot.kind) && trackBefore(plot, series);
    if (!before) continue;
    const d = movesThrough(
      frame,
      before.x.map((x, i) => [x, before.y[i]]),
    );
    marks.prepend(svg("path", { d, fill: "none", stroke: `${series.colour}40` }));
  }
}

function followTime(picture, marks, plot, frame, tell) {
  const line = marks.appendChild(svg("path", { stroke: "var(--ink)", "stroke-dasharray": 3 }));
  const tracks = plot.series.map(({ track }) => data.tracks[track]);
  pointAtTime(picture, (event) => frame.x.valueAt(pointIn(line, event).x), tracks);
  moment.follow((now) => {
    const x = frame.x.place(now.time);
    line.setAttribute("d", Number.isFinite(x) ? `M${x} ${frame.top}V${frame.bottom}` : "");
    tell(({ track }) => textOf(track, readingAt(track, now)));
  });
}

function timeNearest(plot, frame, pointer) {
  let best = { distance: Infinity, time: data.start };
  for (const { track, times } of plot.series) {
    const { x, y } = data.tracks[track];
    times.forEach((time, i) => {
      const distance = Math.hypot(frame.x.place(x[i]) - pointer.x, frame.y.place(y[i]) - pointer.y);
      if (y[i] !== null && distance < best.distance) best = { distance, time };
    });
  }
  return best.time;
}

function followPath(picture, marks, plot, frame, tell) {
  const style = { stroke: "var(--ink)", "stroke-width": 9, "stroke-linecap": "round" };
  const dots = marks.appendChild(svg("path", style));
  pointAtTime(picture, (event) => timeNearest(plot, frame, pointIn(dots, event)));
  moment.follow((now) => {
    const pointOf = ({ track, times }) => {
      const { x, y, flows } = data.tracks[track];
      return [x, y].map((values) => valueAt({ x: times, y: values, flows }, now.time));
    };
    dots.setAttribute("d", movesThrough(frame, plot.series.map(pointOf), "h0"));
    tell((series) => {
      const point = pointOf(series);
      const { digits } = data.tracks[series.track];
      return point.some(Number.isNaN) ? "·" : `(${point.map((v) => brief(v, digits)).join(", ")})`;
    });
  });
}

export function enliven(section, picture, plot) {
  const [marks, ticks] = [".marks", ".ticks"].map((part) => picture.querySelector(part));
  const frame = frameOf(picture, plot);
  const ownTicks = [...ticks.childNodes];
  makeZoomable(picture, marks, (isIn) =>
    ticks.replaceChildren(...(isIn ? zoomedTicks(marks, frame) : ownTicks)),
  );
  drawPrevious(marks, plot, frame);
  const follow = { time: followTime, xy: followPath }[plot.kind];
  if (follow && data.end > data.start) {
    const readout = section.appendChild(note(""));
    const more = plot.series.length - MOST_READOUTS;
    readout.classList.add("readout");
    follow(picture, marks, plot, frame, (read) => {
      const values = plot.series
        .slice(0, MOST_READOUTS)
        .map((s) => `${s.name ?? "value"} ${read(s)}`);
      readout.textContent = [...values, ...(more > 0 ? [`and ${more} more`] : [])].join("   ");
    });
  }
  if (plot.series.some(({ track }) => data.tracks[track].reduced))
    section.append(
      note("Samples were thinned to fit, keeping the extremes of each short stretch."),
    );
}
