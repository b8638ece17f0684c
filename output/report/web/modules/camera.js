// Fits everything that the animation will ever show into the picture.
import { isBody } from "./props.js";

export const SCENE_WIDTH = 560;
// In pixels. Points are drawn this large, so walls and cushions stand back by as much.
export const POINT_RADIUS = 8;
const SCENE_MARGIN = 34;

function cornersOf(thing) {
  if (thing.ends) return [thing.ends.slice(0, 2), thing.ends.slice(2)];
  const { x, y, radius = 0, width = 0, height = 0, pivot } = thing;
  const corners = [
    [x - radius, y - radius],
    [x + radius + width, y + radius + height],
  ];
  return pivot === undefined ? corners : [...corners, [pivot, 0]];
}

function rangeOf(numbers) {
  const finite = numbers.filter(Number.isFinite);
  if (!finite.length) return [0, 0];
  return [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
}

// `frames` are the things at times throughout the run.
export function cameraFor(frames) {
  const things = frames.flat();
  const corners = things.flatMap(cornersOf);
  const [left, right] = rangeOf(corners.map(([x]) => x));
  const [low, high] = rangeOf(corners.map(([, y]) => y));
  const fit = Math.min((SCENE_WIDTH - 2 * SCENE_MARGIN) / (right - left), 230 / (high - low));
  const scale = Number.isFinite(fit) ? fit : 1;
  const height = Math.max(110, (high - low) * scale + 2 * SCENE_MARGIN);
  const bodies = things.filter(isBody);
  const [, fastest] = rangeOf(bodies.map(({ vx, vy }) => Math.hypot(vx, vy)));
  return {
    height,
    scale,
    slack: bodies.some(({ radius }) => !radius) ? POINT_RADIUS : 0,
    arrowScale: 34 / (fastest || 1),
    across: (x) => SCENE_WIDTH / 2 + (x - (left + right) / 2) * scale,
    down: (y) => height / 2 - (y - (low + high) / 2) * scale,
  };
}
