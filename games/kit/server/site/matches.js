// The matches of one page: which is the newest, their seats, and keeping their recordings.

import { download, find, keep, keepOnParting, storageTrouble, viewerFor } from "./kept.js";
import { claimSeat } from "./seats.js";
import { $, each, randomHex, setText, tabStore } from "./site.js";

// Those that are still played, and the newest, by number.
const recordings = new Map();
const claims = new Map();
let newest = 0;
let running;
let seat;

export const attach = (handle) => (running = handle);
export const tick = (isVisible) => running?.tick(isVisible);
export const report = () => running?.status(newest);
export const isNewest = (number) => number === newest;
export const hasSeat = () => seat !== undefined;
export const seatToken = (fresh) => seat.fill(fresh);
export const storeSeatToken = (token) => seat.store(token);

export function announce(selector, text) {
  setText(`${selector} p`, text);
  $(selector).hidden = false;
}

export function claim(place) {
  if (!claims.has(place)) claims.set(place, claimSeat(place));
  return claims.get(place);
}

// A match of `game` starts, in a room or not. Gives its number.
export function begin(game, room, isWatching) {
  const place = `${game}/${room}`;
  if (room) {
    seat = undefined;
    const number = newest + 1;
    // A spectator claims a seat only once it has a token to store, having sat down.
    const later = { fill() {}, store: ([...token]) => claim(place).then(({ store }) => store(token)) };
    (isWatching ? Promise.resolve(later) : claim(place)).then((claimed) => newest >= number && (seat = claimed));
  }
  for (const [number, { isComplete }] of recordings) if (isComplete) recordings.delete(number);
  recordings.set(++newest, { place, kept: { id: randomHex(8), time: Date.now(), game, bytes: new Uint8Array() } });
  return newest;
}

function refreshed(number) {
  const recording = recordings.get(number)?.kept;
  if (recording) recording.bytes = running?.replay(number) ?? recording.bytes;
  return recording;
}

export const recorded = () => refreshed(newest)?.bytes ?? new Uint8Array();
export const downloadNewest = () => download(refreshed(newest));

function store(recording) {
  if (recording.kept.bytes.length === 0) return;
  each(".recorded", (element) => (element.hidden = false));
  if (recording === recordings.get(newest)) each(".watch", (link) => (link.href = viewerFor([recording.kept.id])));
  tabStore.set(`recording.${recording.place}`, recording.kept.id);
  return keep(recording.kept).then(
    () => {
      $("#unkept").hidden = true;
      recording.isComplete = recording.hasEnded;
    },
    (cause) => announce("#unkept", `This match is not being kept, as ${storageTrouble(cause)}. It will be once there is room, if this page is still open.`),
  );
}

// A match that goes on under new rules starts another recording under the same number.
export function recordedAll(number, bytes, goesOn) {
  const recording = recordings.get(number);
  if (goesOn) recordings.set(number, { ...recording, kept: { ...recording.kept, id: randomHex(8), time: Date.now() } });
  recording.kept.bytes = bytes.slice();
  recording.hasEnded = true;
  store(recording);
}

function storeAll() {
  const open = [...recordings].filter(([, { isComplete }]) => !isComplete);
  return open.map(([number, recording]) => (refreshed(number), store(recording), recording.kept));
}

// Once a second, or less often as the recordings grow.
export function keepRecordings() {
  (function often() {
    const size = storeAll().reduce((sum, { bytes }) => sum + bytes.length, 0);
    setTimeout(often, 1000 + size / 500);
  })();
  addEventListener("pagehide", () => storeAll().forEach(keepOnParting));
}

// Loads the page anew, and has a match on this machine go on from its tick.
export function reloadAndResume() {
  const query = running?.queryToResume(newest);
  if (query) tabStore.set("resume", JSON.stringify({ query, id: refreshed(newest).id }));
  location.reload();
}

// What the page before this one left to go on with: { query, bytes }.
export async function resumed() {
  const { query, id } = JSON.parse(tabStore.get("resume") ?? "{}");
  tabStore.remove("resume");
  return { query, bytes: (await find(id))?.bytes };
}
