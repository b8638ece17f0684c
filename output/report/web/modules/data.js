// The recording.
//
//   start, end  the times that it covers
//   tracks      {name, x, y, flows, dense, wire, kind, digits, reduced}; x is usually time, and a
//               null y is a gap; one that flows has values between its samples; hidden ones have
//               no name
//   plots       {kind, title, xLabel, yLabel, xRange, yRange,
//               series: [{track, name, colour, mark, times}]}
//   machines    {track, path, states}; the track's values index the states
//   instants    {time, lacksWires, changes: [[track, microstep, lasts, number, text, transition]]};
//               microstep -1 is "before", and a change of two items makes its track absent
//   wires       {path of a port: [track or null]}
//   props       {kind, quantities: {name: [number or {track}]}}
export const data = JSON.parse(document.getElementById("data").textContent);
for (const track of data.tracks) track.x ??= data.tracks[track.xOf].x;

// Within `epicycle view`: the {data, zoom, time, path} of the run that was shown before.
export const previous = window.frameElement?.previous;

// The track that drew the same series in that run.
export function trackBefore(plot, { name }) {
  const old = previous?.data.plots.find(({ title }) => title === plot.title);
  return previous?.data.tracks[old?.series.find((series) => series.name === name)?.track];
}

// The last index at which a sorted array is at most `x`, or -1.
export function indexAt(sorted, x) {
  let low = -1;
  let high = sorted.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= x) low = middle;
    else high = middle;
  }
  return low;
}

// Of several sorted arrays, the number that is nearest to `x`.
export function nearestIn(arrays, x) {
  const near = arrays.flatMap((xs) => xs.slice(Math.max(indexAt(xs, x), 0), indexAt(xs, x) + 2));
  return near.reduce((a, b) => (Math.abs(b - x) < Math.abs(a - x) ? b : a), Infinity);
}

// The last value that a track takes there, or NaN where it is absent.
export function valueAt({ x, y, flows }, at) {
  const i = indexAt(x, at);
  for (let j = i; x[j] === at; j--) if (y[j] !== null) return y[j];
  if (!flows || (y[i] ?? null) === null || (y[i + 1] ?? null) === null) return NaN;
  return y[i] + ((y[i + 1] - y[i]) * (at - x[i])) / (x[i + 1] - x[i]);
}

const histories = new WeakMap();

// By track, what it does in an instant: [{microstep, lasts, number, text, transition}].
export function historyOf(instant) {
  if (!histories.has(instant)) {
    const history = new Map();
    for (const [track, microstep, lasts, number, text, transition] of instant.changes) {
      if (!history.has(track)) history.set(track, []);
      history.get(track).push({ microstep, lasts, number: number ?? NaN, text, transition });
    }
    histories.set(instant, history);
  }
  return histories.get(instant);
}

// What a track has at a moment, as {number, text, microstep}; undefined where it is absent.
export function readingAt(track, { time, instant, microstep }) {
  const changes = instant && historyOf(instant).get(track);
  if (!changes) {
    const isThere = data.tracks[track].flows || !microstep;
    const number = isThere ? valueAt(data.tracks[track], time) : NaN;
    return Number.isNaN(number) ? undefined : { number };
  }
  const change = changes.findLast((each) => each.microstep <= microstep);
  const inForce = change?.lasts || (change?.lasts === 0 && change.microstep === microstep);
  const isBlank = Number.isNaN(change?.number) && change.text === undefined;
  return inForce && !isBlank ? change : undefined;
}
