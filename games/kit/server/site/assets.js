// A game's files: fetched before it starts, and again as they are saved if the server watches them.

import { site } from "./site.js";

const AT_ONCE = 6;
// By game: { listing, files: Map of path to { url, bytes }, isNew }.
const games = new Map();

async function fetchOk(url) {
  const answer = await fetch(url);
  if (!answer.ok) throw new Error(url.startsWith("instep.assets") ? await answer.text() : `its asset ${url} is missing`);
  return answer;
}

// Tells `progress` how many bytes have arrived, and of how many.
export async function loadAssets(game, progress = () => {}) {
  const entries = site.assets?.[game] ?? (await (await fetchOk(`instep.assets/${game}`)).json());
  const [before, listing] = [games.get(game), JSON.stringify(entries)];
  if (before?.listing === listing) return;
  const files = new Map(entries.map(({ path }) => [path, before?.files.get(path)]));
  const wanted = entries.filter(({ path, url }) => files.get(path)?.url !== url);
  const total = wanted.reduce((sum, { size }) => sum + size, 0);
  let done = 0;
  async function fetchRest() {
    for (let entry; (entry = wanted.pop()); ) {
      const [bytes, reader] = [new Uint8Array(entry.size), (await fetchOk(entry.url)).body.getReader()];
      let at = 0;
      for (let part; (part = (await reader.read()).value); at += part.length) {
        bytes.set(part, at);
        progress((done += part.length), total);
      }
      if (at !== entry.size) throw new Error(`its asset ${entry.path} is cut short`);
      files.set(entry.path, { url: entry.url, bytes });
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, fetchRest));
  games.set(game, { listing, files, isNew: true });
}

export function nextAssets(game) {
  const loaded = games.get(game);
  if (!loaded?.isNew) return undefined;
  loaded.isNew = false;
  return [...loaded.files.keys()];
}

export const asset = (game, path) => games.get(game).files.get(path).bytes;
