// The things that an animation shows, in the model's own units, with y upward.
import { data } from "./data.js";

// Each gets a function that reads a quantity or gives its default, and the body's number.
// A radius of 0 is a point.
function onTrack(get, index) {
  const radius = get("radius", 0.5);
  const x = get("x", 0) + index * get("spacing", 0);
  return { x, y: radius, radius, vx: get("v", 0), vy: 0, mass: get("mass"), onTrack: true };
}

const MAKERS = {
  row: onTrack,
  block: (get, index) => ({ ...onTrack(get, index), square: true }),
  ball: (get) => ({
    x: get("x", 0),
    y: get("y", 0),
    vx: get("vx", 0),
    vy: get("vy", 0),
    radius: get("radius", 0),
    mass: get("mass"),
    leavesTrail: true,
  }),
  pendulum(get, index) {
    const [angle, length, v] = [get("angle", 0), get("length", 1), get("v", 0)];
    const radius = get("radius", 0.1);
    const pivot = get("x", 0) + index * get("spacing", 2 * radius);
    const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
    return { x: pivot + length * sin, y: -length * cos, vx: v * cos, vy: v * sin, radius, pivot };
  },
  wall: (get) => ({ wall: true, x: get("x"), y: get("y") }),
  table: (get) => ({
    x: get("x", 0),
    y: get("y", 0),
    width: get("width", 1),
    height: get("height", 1),
  }),
};

// Four numbers make a segment.
const segmentsOf = (ends = []) =>
  Array.from({ length: Math.floor(ends.length / 4) }, (_, i) => ({
    ends: ends.slice(4 * i, 4 * i + 4),
  }));

// `read` gives the value of a track. A quantity with one value serves every body of its prop.
export function thingsOf(read) {
  return data.props.flatMap(({ kind, quantities }) => {
    if (kind === "segments")
      return segmentsOf(quantities.walls?.map((end) => (end?.track >= 0 ? read(end.track) : end)));
    const length = Math.max(1, ...Object.values(quantities).map((values) => values.length));
    return Array.from({ length }, (_, index) => {
      const get = (name, otherwise) => {
        const source = quantities[name]?.[index] ?? quantities[name]?.[0];
        const value = source?.track === undefined ? source : read(source.track);
        return value !== null && Math.abs(value) < 1e100 ? value : otherwise;
      };
      return MAKERS[kind](get, index);
    });
  });
}

export const isBody = (thing) => "radius" in thing;
