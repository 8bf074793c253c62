// The menu, and who has the keys: the game or the page.

import { isMuted, setMuted } from "./sound.js";
import { $, each, make, settings } from "./site.js";

const [menu, canvas] = [$("#menu"), $("#glcanvas")];
const heldKeys = new Set();
let asked;
let volumes;
let isReset = false;
let shownControls;

export const isMenuOpen = () => Boolean($("dialog[open]"));
export const openMenu = () => menu.open || menu.showModal();
export const rebinding = () => asked && Uint8Array.from(asked.place);
export const takeVolumes = () => ([volumes] = [undefined, volumes])[1];
export const takeReset = () => ([isReset] = [false, isReset])[1];

// The keys of a control are shown again by the next call of showControls.
export function rebound() {
  asked = shownControls = undefined;
}

function controlRow([name, ...keys], row) {
  const cell = (_, player) => make("td", {}, make("button", { onclick: ({ target }) => ask(target, [player, row]) }));
  return make("tr", {}, make("th", { scope: "row" }, name), ...keys.map(cell));
}

function ask(button, place) {
  asked = { place };
  shownControls = undefined;
  button.onblur = rebound;
}

export function showControls(json) {
  if (json === shownControls) return;
  shownControls = json;
  const [[music, effects], rows] = JSON.parse(json);
  [$("#music").value, $("#effects").value] = [music, effects];
  each("#controls, .volume", (element) => (element.hidden = false));
  const [table, people] = [$("#controls table"), rows[0].length - 1];
  const buttons = () => table.querySelectorAll("button");
  // Rows stay if they can, so that the focus does.
  if (buttons().length !== people * rows.length) {
    const heads = rows[0].map((_, player) => make("th", { scope: "col" }, player ? `Player ${player}` : ""));
    table.replaceChildren(people > 1 ? make("tr", {}, ...heads) : "", ...rows.map(controlRow));
  }
  buttons().forEach((button, index) => {
    const [player, row] = [index % people, Math.floor(index / people)];
    button.textContent = String(asked?.place) === String([player, row]) ? "Press its new key" : rows[row][player + 1] || "none";
    button.ariaLabel = `${rows[row][0]}: ${button.textContent}`;
  });
}

// miniquad listens on the canvas, where it would keep Tab, and never hear of a key that is let go elsewhere.
function shareKeys() {
  const send = (kind, code) => canvas[`on${kind}`]?.(new KeyboardEvent(kind, { code }));
  const take = (event) => {
    if (asked) {
      event.preventDefault();
      event.stopPropagation();
      if (["Escape", "Tab"].includes(event.code)) rebound();
      else if (!event.repeat) ["keydown", "keyup"].forEach((kind) => send(kind, event.code));
    } else if (event.code === "Tab") event.stopPropagation();
    else if (event.target === canvas) heldKeys.add(event.code);
  };
  addEventListener("keydown", take, true);
  // Letting go of Space would press the button that it has just been bound by.
  menu.addEventListener("keyup", (event) => event.code === "Space" && event.target.matches("#controls td *") && event.preventDefault());
  // A frame of the game may be what takes the focus away, and must end before it is called again.
  canvas.addEventListener("blur", () => queueMicrotask(() => {
    heldKeys.forEach((code) => send("keyup", code));
    heldKeys.clear();
  }));
  // It would also take what is pasted into a field.
  addEventListener("paste", (event) => event.target.matches?.("input") && event.stopImmediatePropagation(), true);
  const giveBack = () => isMenuOpen() || canvas.focus();
  addEventListener("click", ({ target }) => target.matches("input") || giveBack());
  each("dialog", (dialog) => dialog.addEventListener("close", giveBack));
}

export function furnishMenu(game, leave) {
  $("#menu-title").textContent = game?.title ?? "Replay";
  $("#goal").textContent = game?.about ?? "";
  const lines = game?.help.split("\n").filter(Boolean) ?? [];
  $("#help ul").append(...lines.map((line) => make("li", {}, line)));
  $("#help").hidden = lines.length === 0;
  $("#open-menu").onclick = openMenu;
  $("#leave").onclick = () => (menu.close(), leave());
  each("dialog .close", (button) => (button.onclick = () => button.closest("dialog").close()));
  each("dialog", (dialog) => (dialog.onpointerdown = ({ target, offsetX: x, offsetY: y }) => {
    if (target === dialog && (x < 0 || y < 0 || x > dialog.offsetWidth || y > dialog.offsetHeight)) dialog.close();
  }));
  menu.addEventListener("close", rebound);
  $("#reset-controls").onclick = () => (isReset = true);
  $("#music").oninput = $("#effects").oninput = () => (volumes = Uint8Array.of($("#music").value, $("#effects").value));
  Object.assign($("#mute"), { checked: isMuted(), onchange: ({ target }) => setMuted(target.checked) });
  Object.assign($("#arrivals"), { checked: settings.get("arrivals") === "true", onchange: ({ target }) => settings.set("arrivals", target.checked) });
  $("#fullscreen").hidden = !document.fullscreenEnabled;
  $("#fullscreen").onclick = () => {
    menu.close();
    (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()).catch(console.warn);
  };
  shareKeys();
}
