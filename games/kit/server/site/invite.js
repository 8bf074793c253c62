// The room's link: copied, shared, or shown as a code.

import { $, each, pageFor, server, site } from "./site.js";

let link;

export function showRoom(game, name, options) {
  $("#room").textContent = name?.startsWith("private-") ? "private room" : (name ?? "");
  each(".in-room", (element) => (element.hidden = !name));
  if (!name) return;
  link = pageFor(game, name, [...options].filter(([name]) => !site.personal_options.includes(name)));
  each("#link, #invitation input", (input) => (input.value = link));
}

export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page on plain http has no clipboard.
    prompt("Copy this link:", text);
  }
}

async function copyLink({ target }) {
  if (!(await copy(link))) return;
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy link"), 1500);
}

function invite() {
  $("#qr").src = `${server}qr.svg?${encodeURIComponent(link)}`;
  $("#invitation").showModal();
}

each(".copy", (button) => (button.onclick = copyLink));
each(".invite", (button) => (button.onclick = invite));
$("#share").hidden = !navigator.share;
// It is rejected when the player thinks better of it.
$("#share").onclick = () => navigator.share({ title: document.title, url: link }).catch(() => {});
