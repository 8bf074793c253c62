// Lets a gamepad, and the arrow keys, work the page's own buttons: a direction moves the focus, A presses, and B goes back.

const [A, B, SELECT, START, HOME] = [0, 1, 8, 9, 16];
const DIRECTIONS = { 12: "ArrowUp", 13: "ArrowDown", 14: "ArrowLeft", 15: "ArrowRight" };
const REPEAT_MS = [400, 130];

let before = new Set();
let nextRepeat = 0;
let isHeldOver = false;

// Whether the page has taken the gamepads, until what it took is let go.
export const isCaptured = () => isHeldOver;

function held() {
  const down = new Set();
  for (const { buttons, axes, mapping } of [...(navigator.getGamepads?.() ?? [])].filter(Boolean)) {
    buttons.forEach(({ pressed }, place) => pressed && (mapping === "standard" || place < 12) && down.add(place));
    [-axes[1], axes[1], -axes[0], axes[0]].forEach((lean, place) => lean > 0.6 && lean <= 1 && down.add(12 + place));
  }
  return down;
}

function steer(scope, key) {
  const [focused, step] = [document.activeElement, /Up|Left/.test(key) ? -1 : 1];
  if (focused.type === "range" && /Left|Right/.test(key)) {
    focused.stepUp(step);
    return focused.dispatchEvent(new Event("input"));
  }
  const isUsable = (it) => it.checkVisibility({ visibilityProperty: true }) && !it.closest("[inert]");
  const all = [...scope.querySelectorAll("button, a[href], summary, input")].filter(isUsable);
  const at = all.indexOf(focused);
  all.at(at < 0 ? 0 : (at + step) % all.length)?.focus({ focusVisible: true });
}

// `scope` gives the element that has the gamepad now, if the game has not.
export function steerByPad(scope, openMenu = () => {}) {
  addEventListener("keydown", (event) => {
    const usesArrows = event.target.matches?.("input:not([type=checkbox])") && /Left|Right/.test(event.key);
    if (!event.key?.startsWith("Arrow") || usesArrows || !scope()?.matches("dialog")) return;
    event.preventDefault();
    steer(scope(), event.key);
  });
  (function frame(now) {
    const [down, within] = [held(), scope()];
    const isNew = (button) => down.has(button) && !before.has(button);
    const isMenuAsked = isNew(HOME) || (down.has(SELECT) && down.has(START) && (isNew(SELECT) || isNew(START)));
    isHeldOver = Boolean(within) || (isHeldOver && down.size > 0);
    for (const [button, key] of Object.entries(within ? DIRECTIONS : {})) {
      if (!isNew(+button) && !(down.has(+button) && now > nextRepeat)) continue;
      nextRepeat = now + REPEAT_MS[+!isNew(+button)];
      steer(within, key);
    }
    if (within && isNew(A) && within.contains(document.activeElement)) document.activeElement.click();
    if (within?.close && (isNew(B) || isMenuAsked)) within.close();
    else if (isMenuAsked) openMenu();
    before = down;
    requestAnimationFrame(frame);
  })();
}
