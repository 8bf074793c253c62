// Gamepads, the labels of keys, and the touch controls, which are the first player's.

import { isCaptured } from "./pad.js";
import { $, make } from "./site.js";
import { wake } from "./sound.js";

const touch = { x: 0, y: 0, held: 0, tapped: 0 };

function follow(element, move, release) {
  element.onpointerdown = (event) => {
    event.preventDefault();
    element.setPointerCapture(event.pointerId);
    move(event);
  };
  element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && move(event);
  element.onlostpointercapture = release;
  element.oncontextmenu = (event) => event.preventDefault();
}

function tilt(x, y) {
  const length = Math.max(1, Math.hypot(x, y));
  [touch.x, touch.y] = [x / length, -y / length];
  $("#knob").style.translate = `${touch.x * 64}% ${-touch.y * 64}%`;
}

follow(
  $("#stick"),
  ({ clientX, clientY }) => {
    const { left, top, width } = $("#stick").getBoundingClientRect();
    tilt(((clientX - left) / width - 0.5) * 3, ((clientY - top) / width - 0.5) * 3);
  },
  () => tilt(0, 0),
);

// One for each name, in the order of the pad's buttons.
export function furnishTouch(names) {
  names.forEach((name, index) => {
    if (!name || names.indexOf(name) < index) return;
    const button = $("#buttons").appendChild(make("b", {}, name));
    const hold = (down) => {
      touch.held = (touch.held & ~(1 << index)) | (down << index);
      touch.tapped |= down << index;
      button.classList.toggle("held", down);
    };
    follow(button, () => hold(true), () => hold(false));
  });
}

// [x, y, buttons as bits]. A tap that began and ended between two frames still shows once.
export function touched() {
  const bits = touch.held | touch.tapped;
  touch.tapped = 0;
  return Float32Array.of(touch.x, touch.y, bits);
}

let pads = [];
// By the name of a gamepad, the axis that is its hat.
const hats = new Map();
// Up, right, down and left, as bits of the standard layout, clockwise from up.
const HAT = [0x1000, 0x9000, 0x8000, 0xa000, 0x2000, 0x6000, 0x4000, 0x5000];

export function gamepads() {
  pads = [...(navigator.getGamepads?.() ?? [])];
  return pads.map((pad) => (pad ? `${pad.id} ` : ""));
}

// [whether its layout is the standard one, buttons as bits, left trigger, right trigger, ...axes]
export function gamepad(index) {
  const { id, mapping, buttons, axes } = pads[index];
  const isStandard = mapping === "standard";
  // On another layout, buttons 12 to 15 are no directions.
  const bit = (place) => 2 ** (isStandard || place < 12 ? place : place + 4);
  let bits = buttons.slice(0, 48).reduce((bits, { pressed }, place) => bits + (pressed ? bit(place) : 0), 0);
  if (bits) wake();
  // A hat has its eight directions between -1 and 1, and rests beyond.
  const resting = axes.findIndex((value) => Math.abs(value) > 1.01);
  if (!isStandard && resting >= 0) hats.set(id, resting);
  if (isCaptured()) return Float64Array.of(isStandard, 0, 0, 0);
  if (hats.has(id)) bits += HAT[Math.round((axes[hats.get(id)] + 1) * 3.5)] ?? 0;
  const pulls = [6, 7].map((place) => (isStandard && buttons[place]?.value) || 0);
  return Float64Array.of(isStandard, bits, ...pulls, ...axes.map((value, axis) => (axis === hats.get(id) ? 0 : value)));
}

let layout;
navigator.keyboard?.getLayoutMap?.().then((map) => (layout = map), () => {});
const CODES = { LeftBracket: "BracketLeft", RightBracket: "BracketRight", Apostrophe: "Quote", GraveAccent: "Backquote" };

export const keyLabel = (name) => layout?.get(CODES[name] ?? name.replace(/^Key(?=\d)/, "Digit").replace(/^[A-Z]$/, "Key$&"));
