// The animation, with its play button and its slider.
import { data } from "./data.js";
import { card, html } from "./dom.js";
import { choose, chosen, moment } from "./moment.js";
import { scene } from "./scene.js";

const SLIDER_STEPS = 2000;

export function player() {
  const length = data.end - data.start;
  // In real time, if that is neither too quick to follow nor too long to watch.
  const milliseconds = 1000 * Math.min(Math.max(length, 4), 20);
  const seek = (share) => choose({ time: data.start + length * share });
  const shareOf = ({ time }) => (time - data.start) / length;
  let frame;
  let isPlayersOwn = false;

  const pause = () => {
    cancelAnimationFrame(frame);
    frame = undefined;
    button.textContent = "Play";
  };
  const play = () => {
    const from = shareOf(chosen.get()) > 0.999 ? 0 : shareOf(chosen.get());
    const began = performance.now();
    const advance = () => {
      const share = Math.min(1, from + (performance.now() - began) / milliseconds);
      frame = requestAnimationFrame(advance);
      isPlayersOwn = share < 1;
      seek(share);
      isPlayersOwn = false;
    };
    button.textContent = "Pause";
    advance();
  };
  const button = html("button", { id: "play", click: () => (frame ? pause() : play()) });
  const input = () => seek(slider.valueAsNumber / SLIDER_STEPS);
  const slider = html("input", { type: "range", max: SLIDER_STEPS, "aria-label": "Time", input });
  const { picture, show } = scene();

  chosen.follow(() => isPlayersOwn || pause());
  moment.follow((now) => {
    show(now);
    slider.value = SLIDER_STEPS * shareOf(now);
  });
  return card(
    "animation",
    "Animation",
    picture,
    html("div", { class: "controls" }, button, slider),
  );
}
