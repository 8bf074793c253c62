// What is shown around the picture: the card that waits or fails, the state of the match, and what the player can do.

import { $, each, make, setText } from "./site.js";

const NEWS_MS = 4000;
const MS_A_LETTER = 100;
const clicked = [];
let overlay = {};
let news = [];

export let error;

export function fail(message) {
  if (error) return;
  error = message;
  console.error(message);
  $("#failure p").textContent = message.replace(/^./, (first) => first.toUpperCase());
  $("#failure").hidden = false;
  $("#waiting").hidden = true;
  each("dialog", (dialog) => dialog.close());
  $("#retry").focus();
}

export function waiting(text, done, total) {
  const card = $("#waiting");
  if (card.hidden !== !(text && !error)) card.hidden = !card.hidden;
  if (text) setText("#waiting h2", text);
  Object.assign($("progress", card), { hidden: !total, max: total || 1, value: done ?? 0 });
}

export function tell(line) {
  const show = () => setText("#news", [...new Set(news.map((it) => it.line))].join(" · "));
  const item = { line };
  news = [...news.slice(-1), item];
  show();
  setTimeout(() => ((news = news.filter((it) => it !== item)), show()), Math.max(NEWS_MS, line.length * MS_A_LETTER));
}

export const takeClicked = () => clicked.shift();

// With no shell to hear it, the page itself goes.
export const leave = () => (overlay.can_leave && !error ? clicked.push("leave") : location.assign("index.html"));

// Buttons stay while their offer does, so that focus and clicks are not lost.
function showOffers(selector, offers) {
  const row = $(`${selector} .offers`);
  const old = new Map([...row.querySelectorAll("[data-key]")].map((button) => [button.dataset.key, button]));
  for (const { key, label } of offers) {
    const onclick = () => (row.closest("dialog")?.close(), clicked.push(key));
    const button = old.get(key) ?? row.appendChild(make("button", { onclick }, "", make("kbd", { ariaHidden: true }, key === "F12" ? "" : key)));
    button.dataset.key = key;
    button.firstChild.data = label;
    old.delete(key);
  }
  old.forEach((button) => button.remove());
}

export function showOverlay(json) {
  const before = overlay;
  overlay = JSON.parse(json);
  const { progress, status, link, people, queue, offers, warnings } = overlay;
  waiting(overlay.waiting, progress, progress === null ? 0 : 100);
  setText("#state", [...warnings, status && (progress === null ? status : `${status}: ${progress}%`)].filter(Boolean).join(" · "));
  setText("#figures", link ?? "");
  setText("#queue", queue.length ? `Next: ${queue.join(", ")}` : "");
  const prominent = offers.filter((offer) => offer.is_prominent);
  showOffers("#bar", overlay.waiting ? [] : prominent);
  showOffers("#waiting", overlay.waiting ? prominent : []);
  showOffers("#menu", offers);
  $("#watch-result").hidden = !overlay.has_result;
  const row = ([name, ...facts]) => make("tr", {}, make("th", { scope: "row" }, name), ...facts.map((fact) => make("td", {}, fact)));
  if (String(people) !== String(before.people)) each(".people", (table) => table.replaceChildren(...people.map(row)));
}

let captions;

export function showCaptions(lines) {
  if (lines !== captions) $("#captions").replaceChildren(...lines.split("\n").map((line) => make("span", {}, line)));
  captions = lines;
}
