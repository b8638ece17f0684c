// Making elements. Text only ever becomes text nodes.

export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  return element;
}

export function html(tag, attributes = {}, ...children) {
  const element = setAttributes(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.append(...children);
  return setAttributes(element, attributes);
}

export const card = (id, title, ...children) =>
  html("section", { id, class: "card" }, html("h2", {}, title), ...children);

export const note = (text) => html("p", { class: "note" }, text);

// Where a pointer event lies in the coordinates of an SVG element.
export const pointIn = (element, event) =>
  new DOMPoint(event.clientX, event.clientY).matrixTransform(element.getScreenCTM().inverse());

export function brief(number, digits = 5) {
  if (!Number.isFinite(number)) return "–";
  const rounded = Number(number.toPrecision(digits));
  const isPlain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e10);
  return (isPlain ? String(rounded) : rounded.toExponential()).replace("-", "−");
}

// About `count` round numbers within a range.
export function ticksIn(from, to, count) {
  const power = 10 ** Math.floor(Math.log10((to - from) / count));
  const step = power * [1, 2, 5, 10].find((lead) => (to - from) / (lead * power) <= 1.5 * count);
  const first = Math.ceil(from / step - 1e-6);
  const length = Math.floor(to / step + 1e-6) - first + 1;
  return Array.from({ length: Math.min(length || 0, 100) }, (_, i) => (first + i) * step);
}
