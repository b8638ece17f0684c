// A legend that shows each series' value under the cursor.
import { data } from "./data.js";
import { html } from "./dom.js";

// `toggle(index, visible)` is called when a key is pressed. Each value has all the room that it may
// need, so that the legend never wraps anew.
export function liveLegend(plot, toggle) {
  const outputs = plot.series.map(({ track }) => {
    const { digits, y } = data.tracks[track];
    const longest = digits < 15 ? digits + 7 : y.reduce((n, v) => Math.max(n, String(v).length), 8);
    return html("output", { style: `width: ${longest}ch` });
  });
  const keys = plot.series.map(({ name, colour, track }, index) => {
    const click = ({ currentTarget: key }) => {
      const visible = key.getAttribute("aria-pressed") === "false";
      key.setAttribute("aria-pressed", visible);
      toggle(index, visible);
    };
    const swatch = html("span", { class: "swatch", style: `background: ${colour}` });
    const attributes = { "aria-pressed": true, title: data.tracks[track].name, click };
    return html("button", attributes, swatch, name ?? plot.yLabel ?? "value", outputs[index]);
  });
  return {
    element: html("div", { class: "legend" }, ...keys),
    show: (read) => plot.series.forEach(({ track }, i) => (outputs[i].value = read(track))),
  };
}
