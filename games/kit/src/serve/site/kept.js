// Recordings kept in the browser, so that a reload or a closed tab loses none.

import { tabStore } from "./site.js";

const MOST = 20;
const MOST_FILE_BYTES = 2 ** 30;
const MOST_PARTING_BYTES = 2_000_000;

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

let database;
const opened = (async () => {
  const request = indexedDB.open("instep");
  request.onupgradeneeded = () => request.result.createObjectStore("replays", { keyPath: "id" });
  database = await finished(request);
})().catch((error) => console.warn("recordings will not outlive this page:", error));

const table = (mode) => database.transaction("replays", mode).objectStore("replays");

// Keeps { id, time, game, room, name, bytes }. It waits for nothing, so it can be the last act of a page.
export function keep(replay) {
  if (!database) return;
  const replays = table("readwrite");
  const stored = finished(replays.put(replay));
  replays.transaction.commit();
  return stored.catch((error) => console.warn("the recording could not be kept:", error));
}

// A write that a page begins as it closes may be dropped, so the next page of the tab gets a copy to store.
export function keepOnParting(replay) {
  if (replay.bytes.length === 0 || replay.bytes.length > MOST_PARTING_BYTES) return;
  const bytes = btoa(Array.from(replay.bytes, (byte) => String.fromCharCode(byte)).join(""));
  tabStore.set("parting", JSON.stringify({ ...replay, bytes }));
}

// Newest first. Older ones are forgotten here.
export async function kept() {
  await opened;
  if (!database) return [];
  const parting = JSON.parse(tabStore.get("parting") ?? "null");
  if (parting) await keep({ ...parting, bytes: Uint8Array.from(atob(parting.bytes), (byte) => byte.charCodeAt(0)) });
  tabStore.remove("parting");
  const replays = (await finished(table("readonly").getAll())).sort((a, b) => b.time - a.time);
  for (const { id } of replays.splice(MOST)) table("readwrite").delete(id);
  return replays;
}

export const viewerFor = (ids) => `play.html?${new URLSearchParams(ids.map((id) => ["replay", id]))}`;

// Keeps dropped files, and goes to the viewer, which is always a fresh page.
export async function watchFiles(files, go = (address) => location.assign(address)) {
  await opened;
  const tooLarge = files.find(({ size }) => size > MOST_FILE_BYTES);
  if (tooLarge) return alert(`${tooLarge.name} is larger than a replay can be, 1 GiB.`);
  if (!database) return alert("The viewer needs this site's storage, which the browser has blocked.");
  const ids = [];
  for (const file of files.slice(0, 2)) {
    const id = `${Date.now()}-${ids.length}`;
    await keep({ id, time: Date.now(), name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) });
    ids.push(id);
  }
  go(new URL(viewerFor(ids), document.baseURI));
}

export function download({ name, bytes }) {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
