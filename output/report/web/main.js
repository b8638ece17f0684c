// Brings the report to life, from the data that it holds.
import { addChart, isZoomed } from "./modules/chart.js";
import { cursorBar } from "./modules/cursor.js";
import { data, previous } from "./modules/data.js";
import { entered, walkDiagram } from "./modules/diagram.js";
import { enliven } from "./modules/figure.js";
import { microstepView } from "./modules/microsteps.js";
import { chooseTime, chosen, span } from "./modules/moment.js";
import { player } from "./modules/player.js";
import { addTimeline } from "./modules/timeline.js";

// At first the cursor is at the instant in which most happens, unless that is out of view.
function placeCursor() {
  const weight = ({ changes }) => changes.filter(([track]) => !data.tracks[track].wire).length;
  const [from, to] = span.get();
  const inView = data.instants.filter(({ time }) => time >= from && time <= to);
  const busiest = inView.reduce((a, b) => (weight(b) > weight(a) ? b : a), inView[0]);
  const kept = previous?.time >= from && previous.time <= to ? previous.time : undefined;
  chooseTime(kept ?? busiest?.time ?? from);
}

const aside = document.querySelector("aside");
const hasTime = data.end > data.start;
if (hasTime || data.instants.length) {
  placeCursor();
  document.querySelector("body > .columns").before(cursorBar());
}
if (data.props.length && hasTime) aside.append(player());
if (data.instants.length) aside.append(microstepView());
if (data.machines.length && hasTime) addTimeline(document.querySelector("main"));

document.querySelectorAll(".plot").forEach((section, index) => {
  const picture = section.querySelector("svg");
  if (picture) enliven(section, picture, data.plots[index]);
  else addChart(section, data.plots[index]);
});
walkDiagram(document.getElementById("diagram"));

// For `epicycle view`. An instant may have moved in the next run, so only a plain time is kept.
window.handOver = () => ({
  data,
  zoom: isZoomed() ? span.get() : undefined,
  time: chosen.get().instant ? undefined : chosen.get().time,
  path: entered,
});
