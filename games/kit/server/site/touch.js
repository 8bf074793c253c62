// Gamepads, and the touch controls, which act as part of the first.

import { $ } from "./site.js";

const touch = { x: 0, y: 0, held: 0, tapped: 0, used: false };

function follow(element, move, release) {
  element.onpointerdown = (event) => {
    event.preventDefault();
    element.setPointerCapture(event.pointerId);
    touch.used = true;
    move(event);
  };
  element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && move(event);
  element.onlostpointercapture = release;
  element.oncontextmenu = (event) => event.preventDefault();
}

function tilt(x, y) {
  const length = Math.max(1, Math.hypot(x, y));
  [touch.x, touch.y] = [x / length, -y / length];
  $("#knob").style.translate = `${touch.x * 42}px ${-touch.y * 42}px`;
}

follow(
  $("#stick"),
  ({ clientX, clientY }) => {
    const { left, top, width } = $("#stick").getBoundingClientRect();
    tilt(((clientX - left) / width - 0.5) * 3, ((clientY - top) / width - 0.5) * 3);
  },
  () => tilt(0, 0),
);

[...$("#buttons").children].forEach((button, index) => {
  const hold = (down) => {
    touch.held = (touch.held & ~(1 << index)) | (down << index);
    touch.tapped |= down << index;
    button.classList.toggle("held", down);
  };
  follow(button, () => hold(true), () => hold(false));
});

// [x, y, left trigger, right trigger, buttons as bits]
export function gamepad(index) {
  const pad = [...(navigator.getGamepads?.() ?? [])].filter(Boolean)[index];
  const touched = index === 0 && touch.used;
  if (!pad && !touched) return undefined;
  const { axes = [], buttons = [] } = pad ?? {};
  let [x, y] = [axes[0] ?? 0, -(axes[1] ?? 0)];
  let bits = buttons.slice(0, 17).reduce((bits, { pressed }, place) => bits | (pressed << place), 0);
  if (touched) {
    if (touch.x || touch.y) ({ x, y } = touch);
    // A tap that began and ended between two frames still shows once.
    bits |= touch.held | touch.tapped;
    touch.tapped = 0;
  }
  return Float32Array.of(x, y, buttons[6]?.value ?? 0, buttons[7]?.value ?? 0, bits);
}
