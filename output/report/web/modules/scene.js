// Draws the things of an animation at one moment.
import { cameraFor, POINT_RADIUS, SCENE_WIDTH } from "./camera.js";
import { data, indexAt } from "./data.js";
import { brief, svg } from "./dom.js";
import { valueNow } from "./moment.js";
import { isBody, thingsOf } from "./props.js";

const MOST_TRAILS = 16;

const stroke = (d, colour, width) =>
  svg("path", {
    d,
    stroke: colour,
    "stroke-width": width,
    fill: "none",
    "stroke-linecap": "round",
  });

// A wall is solid on the side away from the bodies.
function drawWall({ x, y }, camera, middle) {
  if (x === undefined) {
    const away = (y ?? 0) > middle.y ? -1 : 1;
    return stroke(
      `M8 ${camera.down(y ?? 0) + away * (camera.slack + 3)}H${SCENE_WIDTH - 8}`,
      "#9aa5b1",
      6,
    );
  }
  const away = x > middle.x ? 1 : -1;
  return stroke(
    `M${camera.across(x) + away * (camera.slack + 3)} 10V${camera.height - 20}`,
    "#9aa5b1",
    6,
  );
}

function drawSegment({ ends: [x1, y1, x2, y2] }, { across, down }) {
  const line = stroke(`M${across(x1)} ${down(y1)}L${across(x2)} ${down(y2)}`, "#7b8794", 2);
  line.classList.add("segment");
  return line;
}

function drawTable({ x, y, width, height }, camera) {
  const border = camera.slack + 4;
  return svg("rect", {
    x: camera.across(x) - border,
    y: camera.down(y + height) - border,
    width: Math.abs(width) * camera.scale + 2 * border,
    height: Math.abs(height) * camera.scale + 2 * border,
    rx: 6,
    fill: "#e1f5ee",
    stroke: "#2f7d66",
    "stroke-width": 8,
  });
}

function drawSupports(bodies, camera) {
  const supports = [];
  const pivots = bodies.filter((b) => b.pivot !== undefined).map((b) => camera.across(b.pivot));
  if (pivots.length) {
    const beam = `M${Math.min(...pivots) - 30} ${camera.down(0)}H${Math.max(...pivots) + 30}`;
    supports.push(stroke(beam, "#9aa5b1", 6));
  }
  if (bodies.some((body) => body.onTrack))
    supports.push(
      stroke(`M8 ${camera.down(0) + camera.slack + 1}H${SCENE_WIDTH - 8}`, "#9aa5b1", 2),
    );
  return supports;
}

// Above a body on a track, where it hides no neighbour; otherwise from its centre.
function drawArrow({ vx, vy, onTrack }, camera, x, y, radius) {
  const size = Math.hypot(vx, vy) * camera.arrowScale;
  if (size < 0.01) return "";
  const length = size + 6;
  const origin = onTrack ? `${x - (Math.sign(vx) * length) / 2} ${y - radius - 10}` : `${x} ${y}`;
  const arrow = stroke(`M0 0H${length}m-5 -4l5 4l-5 4`, "#1f2933", 1.8);
  const degrees = (Math.atan2(-vy, vx) * 180) / Math.PI;
  return svg("g", { class: "arrow", transform: `translate(${origin}) rotate(${degrees})` }, arrow);
}

function drawBody(body, camera, fill, showsMass) {
  const [x, y] = [camera.across(body.x), camera.down(body.y)];
  const r = body.radius ? Math.max(Math.abs(body.radius) * camera.scale, 1) : POINT_RADIUS;
  const shape = body.square
    ? svg("rect", { class: "body", x: x - r, y: y - r, width: 2 * r, height: 2 * r, rx: 2, fill })
    : svg("circle", { class: "body", cx: x, cy: y, r, fill });
  const parts = [
    shape,
    svg("circle", { cx: x - r / 3, cy: y - r / 3, r: body.square ? 0 : r / 3.5, fill: "#fff4" }),
  ];
  if (body.pivot !== undefined)
    parts.unshift(
      stroke(`M${camera.across(body.pivot)} ${camera.down(0)}L${x} ${y}`, "#7b8794", 1),
    );
  if (showsMass && body.mass !== undefined && r > 11)
    parts.push(
      svg("text", { x, y: y + 4, fill: "#fff", "text-anchor": "middle" }, brief(body.mass, 3)),
    );
  return [svg("g", {}, ...parts), drawArrow(body, camera, x, y, r)];
}

// Bodies take the colours of a plot that has a series for each.
function coloursFor(count) {
  const series = data.plots.find((plot) => plot.series.length === count)?.series;
  return (index) => series?.[index].colour ?? ["#0072b2", "#d55e00", "#009e73"][index % 3];
}

// A body whose signal is absent stays where it was last seen.
function lastKnown(track, now) {
  const { x, y } = data.tracks[track];
  const value = valueNow(track, now);
  const i = indexAt(x, now.time);
  return Number.isNaN(value) ? (y[i] ?? y[i - 1] ?? NaN) : value;
}

// Returns the picture, and a function that shows a moment in it.
export function scene() {
  const count = Math.ceil(Math.min(1200, 30000 / thingsOf(() => 0).length)) + 1;
  const times = Array.from(
    { length: count + 1 },
    (_, i) => data.start + ((data.end - data.start) * i) / count,
  );
  const frames = times.map((time) => thingsOf((track) => lastKnown(track, { time })));
  const paths = frames.map((things) => things.filter(isBody));
  const camera = cameraFor(frames);
  const colourOf = coloursFor(paths[0].length);
  const massesDiffer = new Set(paths[0].map(({ mass }) => mass)).size > 1;
  const mean = (axis) => paths.reduce((sum, [body]) => sum + (body?.[axis] ?? 0), 0) / paths.length;
  const middle = { x: mean("x"), y: mean("y") };
  const picture = svg("svg", {
    class: "scene",
    viewBox: `0 0 ${SCENE_WIDTH} ${camera.height}`,
    "font-size": 11,
  });

  const roams = paths[0].map(({ x }, index) => paths.some((all) => all[index].x !== x));
  const drawTrail = (body, index, time) => {
    if (!body.leavesTrail || !roams[index] || index >= MOST_TRAILS) return "";
    const past = [...paths.filter((_, i) => times[i] <= time).map((all) => all[index]), body];
    const points = past.map(({ x, y }) => `${camera.across(x)} ${camera.down(y)}`);
    return stroke(`M${points.join("L")}`, `${colourOf(index)}66`, 1.2);
  };
  const show = (now) => {
    const things = thingsOf((track) => lastKnown(track, now));
    const bodies = things.filter(isBody);
    const drawn = bodies.map((body, i) => drawBody(body, camera, colourOf(i), massesDiffer));
    picture.replaceChildren(
      ...things.filter((thing) => "width" in thing).map((table) => drawTable(table, camera)),
      ...things.filter((thing) => thing.wall).map((wall) => drawWall(wall, camera, middle)),
      ...things.filter((thing) => thing.ends).map((segment) => drawSegment(segment, camera)),
      ...drawSupports(bodies, camera),
      ...bodies.map((body, i) => drawTrail(body, i, now.time)),
      ...drawn.map(([shape]) => shape),
      ...drawn.map(([, arrow]) => arrow),
    );
  };
  return { picture, show };
}
