// A legend that shows each series' value under the cursor.
import { brief, html } from "./dom.js";

// `toggle(index, visible)` is called when a key is pressed.
export function liveLegend(plot, toggle) {
  const outputs = plot.series.map(() => html("output"));
  const keys = plot.series.map(({ name, colour }, index) => {
    const click = ({ currentTarget: key }) => {
      key.ariaPressed = String(key.ariaPressed === "false");
      toggle(index, key.ariaPressed === "true");
    };
    const swatch = html("span", { class: "swatch", style: `background: ${colour}` });
    return html(
      "button",
      { "aria-pressed": true, click },
      swatch,
      name ?? plot.yLabel ?? "value",
      outputs[index],
    );
  });
  return {
    element: html("div", { class: "legend" }, ...keys),
    show: (valueOf) => plot.series.forEach((s, i) => (outputs[i].value = brief(valueOf(s.track)))),
  };
}
