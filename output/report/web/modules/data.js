// The recording.
//
//   start, end  the times that it covers
//   tracks      {name, x, y, holds, reduced}; x is usually time; hidden tracks have no name
//   plots       {kind, title, xLabel, yLabel, series: [{track, name, colour, mark, times}]}
//   machines    {track, states, hosts: [{track, states}]}; the track's values index the states,
//               and a machine runs only while each host is in one of those states
//   instants    {time, changes: [[track, microstep, number, text]]}; microstep -1 is "before"
//   props       {kind, quantities: {name: [number or {track}]}}
export const data = JSON.parse(document.getElementById("data").textContent);
for (const track of data.tracks) track.x ??= data.tracks[track.xOf].x;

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

// Interpolates, or for events gives the latest.
export function valueAt({ x, y, holds }, at) {
  const i = indexAt(x, at);
  if (i < 0 || y[i] === null) return NaN;
  if (!holds || (y[i + 1] ?? null) === null) return y[i];
  return y[i] + ((y[i + 1] - y[i]) * (at - x[i])) / (x[i + 1] - x[i]);
}

const histories = new WeakMap();

// By track, what it does in an instant: [{microstep, number, text}].
export function historyOf(instant) {
  if (!histories.has(instant)) {
    const history = new Map();
    for (const [track, microstep, number, text] of instant.changes) {
      if (!history.has(track)) history.set(track, []);
      history.get(track).push({ microstep, number: number ?? NaN, text });
    }
    histories.set(instant, history);
  }
  return histories.get(instant);
}

// The change that is in force at a microstep; undefined where the track is absent.
export function changeAt(instant, track, microstep) {
  const changes = historyOf(instant).get(track);
  const change = changes.findLast((each) => each.microstep <= microstep);
  return data.tracks[track].holds || change?.microstep === microstep ? change : undefined;
}
