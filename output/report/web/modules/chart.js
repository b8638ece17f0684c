// Interactive plots against time or the number of the sample, drawn by dygraphs.
import { data, nearestIn, readingAt, trackBefore } from "./data.js";
import { brief, html, note } from "./dom.js";
import { liveLegend } from "./legend.js";
import { moment, pointAtTime, span, textOf, wholeSpan } from "./moment.js";

// The margins of the plotted area, which the timeline shares.
export const AXIS_WIDTH = 68;
export const RIGHT_GAP = 14;

// A row for each x, and another for each further value that a track takes there.
function rowsOf(tracks) {
  const byX = new Map();
  tracks.forEach(({ x, y }, column) => {
    for (let i = 0, repeat = 0; i < x.length; i++) {
      repeat = x[i] === x[i - 1] ? repeat + 1 : 0;
      if (!byX.has(x[i])) byX.set(x[i], []);
      const row = (byX.get(x[i])[repeat] ??= [x[i], ...tracks.map(() => null)]);
      row[column + 1] = y[i] ?? NaN;
    }
  });
  return [...byX.keys()].sort((a, b) => a - b).flatMap((x) => byX.get(x));
}

function drawEvents({ drawingContext: pen, points, dygraph, color }, hasStems) {
  const [from, to] = dygraph.xAxisRange();
  const shown = points.filter((p) => Number.isFinite(p.yval) && p.xval >= from && p.xval <= to);
  const isCrowded = shown.length > 150;
  const baseline = dygraph.toDomYCoord(0);
  Object.assign(pen, { strokeStyle: color, fillStyle: color, lineWidth: 1 });
  for (const { canvasx, canvasy } of shown) {
    pen.beginPath();
    pen.arc(canvasx, canvasy, isCrowded ? 1.3 : 2.8, 0, 2 * Math.PI);
    pen.fill();
    if (!hasStems || isCrowded) continue;
    pen.beginPath();
    pen.moveTo(canvasx, baseline);
    pen.lineTo(canvasx, canvasy);
    pen.stroke();
  }
}

// Points of a line that are joined to no other.
function drawLonePoints(event) {
  const points = event.points.filter(({ yval }) => yval !== null);
  const lone = points.filter((point, i) => {
    let next = i + 1;
    while (points[next]?.xval === point.xval && points[next].yval === point.yval) next++;
    return !Number.isFinite(points[i - 1]?.yval) && !Number.isFinite(points[next]?.yval);
  });
  drawEvents({ ...event, points: lone }, false);
}

function seriesOptions({ mark, colour }) {
  const plotter = (event) => {
    Dygraph.Plotters.linePlotter(event);
    drawLonePoints(event);
  };
  if (mark === "line" || mark === "marked")
    return {
      color: colour,
      plotter,
      strokeWidth: 1.6,
      drawPoints: mark === "marked",
      pointSize: 2.5,
    };
  return { color: colour, plotter: (event) => drawEvents(event, mark === "stems") };
}

// dygraphs takes its labels as HTML.
const escaped = (text) => html("span", {}, text ?? "").innerHTML;

// A label too long for the margin goes on over the plot.
const fitted = (value) => `<span>${brief(value, 12)}</span>`;

// What differs by no more than a solver's drift is drawn level.
function valueRangeOf(plot, tracks) {
  if (plot.yRange.some((end) => end !== null)) return plot.yRange;
  const values = tracks.flatMap(({ y }) => y).filter((y) => y !== null);
  const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  const size = Math.max(-low, high);
  return size && high - low <= 1e-6 * size ? [low - size / 2, high + size / 2] : null;
}

function chartOptions(plot, series, tracks) {
  const axisLabelFormatter = (value) => brief(value, 12);
  return {
    labels: ["x", ...series.keys()].map(String),
    series: { ...series.map(seriesOptions) },
    valueRange: valueRangeOf(plot, tracks),
    xlabel: escaped(plot.xLabel),
    ylabel: escaped(plot.yLabel),
    logscale: Boolean(plot.yLog),
    includeZero: !plot.yLog && plot.series.some(({ mark }) => mark === "stems"),
    connectSeparatedPoints: true,
    legend: "never",
    drawHighlightPointCallback() {},
    gridLineColor: "#d5dbe1",
    axisLineColor: "#9aa5b1",
    yRangePad: 10,
    rightGap: RIGHT_GAP,
    axes: {
      x: { axisLabelFormatter, pixelsPerLabel: 70 },
      y: { axisLabelFormatter: fitted, pixelsPerLabel: 26, axisLabelWidth: AXIS_WIDTH - 6 },
    },
  };
}

const differs = ([from, to], other) => from !== other[0] || to !== other[1];

function shareSpan(chart, holder, redrawn) {
  span.follow((range) => {
    if (differs(range, chart.xAxisRange())) chart.updateOptions({ dateWindow: [...range] });
  });
  const drawCallback = () => {
    if (differs(span.get(), chart.xAxisRange())) span.set([...chart.xAxisRange()]);
    redrawn();
  };
  chart.updateOptions({ drawCallback }, true);
  holder.addEventListener("dblclick", () => span.set(wholeSpan));
}

export const isZoomed = () => differs(span.get(), wholeSpan);

export function addChart(section, plot) {
  const tracks = plot.series.map(({ track }) => data.tracks[track]);
  const faint = plot.series.filter((series) => trackBefore(plot, series));
  const legend = liveLegend(plot, (index, visible) => {
    const before = faint.indexOf(plot.series[index]);
    chart.setVisibility(
      before < 0 ? index + faint.length : [before, index + faint.length],
      visible,
    );
  });
  const holder = html("div", { class: "chart" });
  const cursor = html("div", { class: "cursor", hidden: "" });
  const stage = html("div", { class: "stage" }, holder, cursor);
  section.append(html("h2", {}, plot.title), legend.element, stage);
  if (section === section.parentNode.querySelector(".plot:not(.figure)"))
    section.append(note("Drag to zoom, shift-drag to pan, double-click to see it all again."));
  if (tracks.some((track) => track.reduced))
    section.append(
      note("Samples were thinned to fit, keeping the extremes of each short stretch."),
    );

  if (faint.length) section.append(note("The faint curves are those of the previous run."));

  const series = [...faint.map((s) => ({ ...s, colour: `${s.colour}40` })), ...plot.series];
  const drawn = [...faint.map((s) => trackBefore(plot, s)), ...tracks];
  const chart = new Dygraph(holder, rowsOf(drawn), chartOptions(plot, series, drawn));
  const xOf = (event) => chart.toDataXCoord(event.clientX - holder.getBoundingClientRect().left);
  const moveCursor = (x) => {
    const [from, to] = chart.xAxisRange();
    cursor.hidden = !(x >= from && x <= to);
    cursor.style.left = `${chart.toDomXCoord(x)}px`;
  };
  if (plot.kind !== "time" || !(data.end > data.start)) {
    holder.addEventListener("mousemove", (event) => {
      const x = nearestIn(
        tracks.map((track) => track.x),
        xOf(event),
      );
      moveCursor(x);
      legend.show((track) => textOf(track, readingAt(track, { time: x })));
    });
    return;
  }
  shareSpan(chart, holder, () => moveCursor(moment.get().time));
  pointAtTime(holder, xOf, tracks);
  moment.follow((now) => {
    moveCursor(now.time);
    legend.show((track) => textOf(track, readingAt(track, now)));
  });
}
