// Zooming and panning an SVG picture. The plain wheel is left to scroll the page.
import { pointIn, svg } from "./dom.js";

const DEEPEST_ZOOM = 30;

// The pointer works on `picture`, and moves the view of `inner`, which may be the same.
export function makeZoomable(picture, inner = picture, moved = () => {}) {
  const box = inner.viewBox.baseVal;
  const whole = { x: box.x, y: box.y, width: box.width, height: box.height };
  const space = inner.appendChild(svg("g"));
  const move = (x, y) => {
    box.x = Math.min(Math.max(x, whole.x), whole.x + whole.width - box.width);
    box.y = Math.min(Math.max(y, whole.y), whole.y + whole.height - box.height);
    moved(picture.classList.toggle("zoomed", box.width < whole.width * 0.999));
  };
  const zoom = (event, wanted) => {
    const about = pointIn(space, event);
    const widest = whole.width / box.width;
    const factor = Math.max(Math.min(wanted, widest), widest / DEEPEST_ZOOM);
    box.width *= factor;
    box.height *= factor;
    move(about.x + (box.x - about.x) * factor, about.y + (box.y - about.y) * factor);
  };
  let grasped;
  picture.classList.add("zoomable");
  picture.parentNode.title = "Double-click or Ctrl-scroll to zoom, and drag to pan";
  picture.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(event, event.deltaY > 0 ? 1.2 : 1 / 1.2);
  });
  picture.addEventListener("dblclick", (event) =>
    zoom(event, picture.classList.contains("zoomed") ? Infinity : 0.4),
  );
  picture.addEventListener("mousedown", (event) => (grasped = pointIn(space, event)));
  picture.addEventListener("mousemove", (event) => {
    if (!grasped || !event.buttons) return;
    const at = pointIn(space, event);
    move(box.x + grasped.x - at.x, box.y + grasped.y - at.y);
  });
}
