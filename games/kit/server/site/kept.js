// Recordings kept in the browser, so that a reload or a closed tab loses none. Only the player deletes one.

import { randomHex, settings, tabStore } from "./site.js";

export const MOST_FILE_BYTES = 2 ** 30;
const MOST_PARTING_BYTES = 2_000_000;
// Some browsers never answer, and the game is not to wait for that.
const OPEN_MS = 3000;

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

// A database of { id, time, game, bytes }, or { id, name, bytes } for files. If the browser blocks it, it is empty and refuses writes.
async function openStore(name) {
  let database;
  try {
    const request = indexedDB.open(name);
    request.onupgradeneeded = () => request.result.createObjectStore("replays", { keyPath: "id" });
    const opening = finished(request).then((opened) => (database = opened));
    await Promise.race([opening, new Promise((resolve) => setTimeout(resolve, OPEN_MS))]);
  } catch (error) {
    console.warn("this site has no storage:", error);
  }
  const table = (mode) => database.transaction("replays", mode).objectStore("replays");
  return {
    get: async (id) => database && id && finished(table("readonly").get(id)),
    ids: async () => (database ? finished(table("readonly").getAllKeys()) : []),
    // It waits for nothing before it writes, so it can be the last act of a page.
    change: (action) =>
      new Promise((resolve, reject) => {
        if (!database) throw new Error("it is blocked");
        const replays = table("readwrite");
        // A lack of room shows only when the transaction ends.
        replays.transaction.oncomplete = resolve;
        replays.transaction.onabort = ({ target }) => reject(target.error);
        action(replays);
        replays.transaction.commit();
      }),
  };
}

// The player's matches; and the files last opened, on their way to the viewer.
const [matches, opened] = await Promise.all(["instep", "instep-opened"].map(openStore));

export const storageTrouble = (error) =>
  error?.name === "QuotaExceededError" ? "this site's storage is full" : `this site's storage failed (${error?.message})`;

// Fails if the match cannot be stored, even in the room that opened files took.
export const keep = (replay) =>
  matches.change((all) => all.put(replay)).catch(async () => {
    await opened.change((all) => all.clear());
    await matches.change((all) => all.put(replay));
  });

// A write that a page begins as it closes may be dropped, so the next page of the tab gets a copy to store.
export function keepOnParting(replay) {
  if (replay.bytes.length === 0 || replay.bytes.length > MOST_PARTING_BYTES) return;
  const bytes = btoa(Array.from(replay.bytes, (byte) => String.fromCharCode(byte)).join(""));
  tabStore.set(`parting.${replay.id}`, JSON.stringify({ ...replay, bytes }));
}

// Such copies, by id, for which there is no room yet. They stay with the tab, and count as kept.
const parted = new Map();

async function storePartingCopies() {
  for (const key of tabStore.keys("parting")) {
    const copy = JSON.parse(tabStore.get(key));
    const replay = { ...copy, bytes: Uint8Array.from(atob(copy.bytes), (byte) => byte.charCodeAt(0)) };
    await keep(replay).then(
      () => tabStore.remove(key),
      () => parted.set(replay.id, { key, replay }),
    );
  }
}
await storePartingCopies();

export async function forget(ids) {
  for (const id of ids.filter((id) => parted.has(id))) {
    tabStore.remove(parted.get(id).key);
    parted.delete(id);
  }
  await matches.change((all) => ids.forEach((id) => all.delete(id)));
  ids.forEach((id) => settings.remove(`title.${id}`));
}

// What the player has named a match. It is kept apart, as another tab may still be recording that.
export const titleOf = (id) => settings.get(`title.${id}`) || undefined;
export const setTitle = (id, title) => settings.set(`title.${id}`, title.trim());

// A match or an opened file, unless it is gone or cannot be read.
export const find = async (id) =>
  parted.get(id)?.replay ?? (await matches.get(id).catch(console.warn)) ?? opened.get(id).catch(console.warn);

// The matches, newest first, each with its size in place of its bytes.
export async function listKept() {
  const list = [];
  for (const id of new Set([...(await matches.ids()), ...parted.keys()])) {
    const { bytes, ...about } = (await find(id)) ?? {};
    if (bytes) list.push({ ...about, size: bytes.length });
  }
  return list.sort((a, b) => b.time - a.time);
}

export const viewerFor = (ids) => `play.html?${new URLSearchParams(ids.map((id) => ["replay", id]))}`;

// Hands dropped files to the viewer, which is always a fresh page, and gives its address.
export async function handOver(files) {
  if (files.length > 2) throw new Error(`The viewer takes one file, or two to compare, and not ${files.length}.`);
  const tooLarge = files.find(({ size }) => size > MOST_FILE_BYTES);
  if (tooLarge) throw new Error(`${tooLarge.name} is larger than a replay can be, 1 GiB.`);
  const read = async (file) => {
    const bytes = await file.arrayBuffer().catch(() => Promise.reject(new Error(`${file.name} cannot be read. If it is a folder, choose a file in it.`)));
    return { id: randomHex(8), name: file.name, bytes: new Uint8Array(bytes) };
  };
  const replays = await Promise.all(files.map(read));
  try {
    await opened.change((all) => all.clear());
    await opened.change((all) => replays.forEach((replay) => all.put(replay)));
  } catch (error) {
    throw new Error(`The viewer cannot open ${files[0].name}, as ${storageTrouble(error)}.`);
  }
  return new URL(viewerFor(replays.map(({ id }) => id)), document.baseURI);
}

// A match's name goes with its file, so it tells nothing of the room.
export const nameOf = ({ id, game, time, name }) =>
  game ? (titleOf(id) ?? `${game}-${new Date(time).toISOString().slice(0, 19)}`).replace(/[^\p{L}\p{M}\p{N}-]/gu, "_") + ".replay" : name;

export function download({ bytes, ...about }) {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: nameOf(about) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
