// Brings the report to life, from the data that it holds.
import { addChart } from "./modules/chart.js";
import { data } from "./modules/data.js";
import { addFigureCursor } from "./modules/figure.js";
import { microstepView } from "./modules/microsteps.js";
import { player } from "./modules/player.js";
import { addTimeline } from "./modules/timeline.js";
import { makeZoomable } from "./modules/zoom.js";

const aside = document.querySelector("aside");
if (data.props.length && data.end > data.start) aside.append(player());
if (data.instants.length) aside.append(microstepView());
if (data.machines.length && data.end > data.start) addTimeline(document.querySelector("main"));

document.querySelectorAll(".plot").forEach((section, index) => {
  const picture = section.querySelector("svg");
  if (picture) addFigureCursor(section, picture, data.plots[index]);
  else addChart(section, data.plots[index]);
});
document.querySelectorAll("#diagram svg, .figure svg").forEach(makeZoomable);
