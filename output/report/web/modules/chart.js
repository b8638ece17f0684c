// Interactive plots against time or the number of the sample, drawn by dygraphs.
import { data, valueAt } from "./data.js";
import { brief, html, note } from "./dom.js";
import { liveLegend } from "./legend.js";
import { moment, pointAtTime, span, valueNow } from "./moment.js";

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
  Object.assign(pen, { strokeStyle: color, fillStyle: color, lineWidth: isCrowded ? 0.3 : 1 });
  for (const { canvasx, canvasy } of shown) {
    pen.beginPath();
    pen.arc(canvasx, canvasy, isCrowded ? 1.3 : 2.8, 0, 2 * Math.PI);
    pen.fill();
    if (!hasStems) continue;
    pen.beginPath();
    pen.moveTo(canvasx, baseline);
    pen.lineTo(canvasx, canvasy);
    pen.stroke();
  }
}

function seriesOptions({ mark, colour }) {
  if (mark === "line" || mark === "marked")
    return { color: colour, strokeWidth: 1.6, drawPoints: mark === "marked", pointSize: 2.5 };
  return { color: colour, plotter: (event) => drawEvents(event, mark === "stems") };
}

// dygraphs takes its labels as HTML.
const escaped = (text) => html("span", {}, text ?? "").innerHTML;

// A label too long for the margin goes on over the plot.
const fitted = (value) => `<span>${brief(value, 12)}</span>`;

function chartOptions(plot) {
  const axisLabelFormatter = (value) => brief(value, 12);
  return {
    labels: ["x", ...plot.series.keys()].map(String),
    series: { ...plot.series.map(seriesOptions) },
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

function shareSpan(chart, holder) {
  const differs = ([from, to], other) => from !== other[0] || to !== other[1];
  span.follow((range) => {
    if (differs(range, chart.xAxisRange())) chart.updateOptions({ dateWindow: [...range] });
  });
  const drawCallback = () => {
    if (differs(span.get(), chart.xAxisRange())) span.set([...chart.xAxisRange()]);
  };
  chart.updateOptions({ drawCallback }, true);
  holder.addEventListener("dblclick", () => span.set([data.start, data.end]));
}

export function addChart(section, plot) {
  const tracks = plot.series.map(({ track }) => data.tracks[track]);
  const legend = liveLegend(plot, (index, visible) => chart.setVisibility(index, visible));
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

  const chart = new Dygraph(holder, rowsOf(tracks), chartOptions(plot));
  const xOf = (event) => chart.toDataXCoord(event.clientX - holder.getBoundingClientRect().left);
  const moveCursor = (x) => {
    const [from, to] = chart.xAxisRange();
    cursor.hidden = !(x >= from && x <= to);
    cursor.style.left = `${chart.toDomXCoord(x)}px`;
  };
  if (plot.kind !== "time" || !(data.end > data.start)) {
    holder.addEventListener("mousemove", (event) => {
      const x = Math.round(xOf(event));
      moveCursor(x);
      legend.show((track) => valueAt(data.tracks[track], x));
    });
    return;
  }
  shareSpan(chart, holder);
  pointAtTime(holder, xOf);
  span.follow(() => moveCursor(moment.get().time));
  moment.follow((now) => {
    moveCursor(now.time);
    legend.show((track) => valueNow(track, now));
  });
}
