// Zooming and panning an SVG picture. The plain wheel is left to scroll the page.
import { pointIn } from "./dom.js";

export function makeZoomable(picture) {
  const box = picture.viewBox.baseVal;
  const whole = { x: box.x, y: box.y, width: box.width, height: box.height };
  const move = (x, y) => {
    box.x = Math.min(Math.max(x, 0), whole.width - box.width);
    box.y = Math.min(Math.max(y, 0), whole.height - box.height);
  };
  const zoom = (event, wanted) => {
    const about = pointIn(picture, event);
    const factor = Math.min(wanted, whole.width / box.width);
    box.width *= factor;
    box.height *= factor;
    move(about.x + (box.x - about.x) * factor, about.y + (box.y - about.y) * factor);
    picture.classList.toggle("zoomed", box.width < whole.width * 0.999);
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
  picture.addEventListener("mousedown", (event) => (grasped = pointIn(picture, event)));
  picture.addEventListener("mousemove", (event) => {
    if (!grasped || !event.buttons) return;
    const at = pointIn(picture, event);
    move(box.x + grasped.x - at.x, box.y + grasped.y - at.y);
  });
}
