// The page around the viewer: the files that its address names, and a link to the moment on show.

import { fail, tell } from "./bar.js";
import { copy } from "./invite.js";
import { MOST_FILE_BYTES, download, find, nameOf } from "./kept.js";
import { $, setText } from "./site.js";

// A browser allows only so many changes of address.
const ADDRESS_MS = 500;
const waiting = [];
let opened = [];
let askedTick;
let addressDue;

export let summary;

async function fetchReplay(address) {
  const url = new URL(address, document.baseURI);
  const advice = "Check the address. Its server must let other sites read it, by Access-Control-Allow-Origin.";
  if (!/^https?:$/.test(url.protocol)) throw new Error("a replay's address begins with https://");
  const answer = await fetch(url, { credentials: "omit" }).catch(() => Promise.reject(new Error(`${url.host} does not hand the replay over.\n${advice}`)));
  if (!answer.ok) throw new Error(`${url.host} has no such replay: it answers ${answer.status}.\nCheck the address.`);
  const [parts, reader] = [[], answer.body.getReader()];
  let size = Number(answer.headers.get("content-length")) > MOST_FILE_BYTES ? Infinity : 0;
  for (let part; size <= MOST_FILE_BYTES && (part = (await reader.read()).value); size += part.length) parts.push(part);
  if (size > MOST_FILE_BYTES) throw (reader.cancel(), new Error("that file is larger than a replay can be, 1 GiB."));
  return { name: url.pathname.split("/").at(-1), bytes: new Uint8Array(await new Blob(parts).arrayBuffer()) };
}

async function findKept(id) {
  return (await find(id)) ?? Promise.reject(new Error("this replay is not kept in this browser.\nAsk for its file, and drop that here."));
}

// Tells whether the address names any.
export async function loadReplays(options) {
  opened = await Promise.all([...options.getAll("replay").map(findKept), ...options.getAll("url").map(fetchReplay)]);
  waiting.push(...opened);
  const tick = options.get("tick")?.trim();
  if (tick && !/^\d{1,10}$/.test(tick)) throw new Error(`the link's tick, ${tick}, is no whole number.`);
  askedTick = tick ? Math.min(tick, 2 ** 32 - 1) : undefined;
  $("#empty").hidden = opened.length > 0;
  return opened.length > 0;
}

export const nextDroppedName = () => waiting[0] && nameOf(waiting[0]);
export const takeDropped = () => waiting.shift().bytes;
export const takeAskedTick = () => ([askedTick] = [undefined, askedTick])[1];

function momentLink() {
  const address = new URL(location);
  address.searchParams.set("tick", summary.tick);
  return address;
}

export function showViewer(json) {
  const before = summary;
  summary = JSON.parse(json);
  if (!summary.has_file && summary.trouble) fail(summary.trouble);
  setText("#report", [summary.trouble, summary.words].filter(Boolean).join("\n"));
  if (!before || (summary.tick === before.tick && summary.is_playing === before.is_playing)) return;
  clearTimeout(addressDue);
  if (!summary.is_playing) addressDue = setTimeout(() => history.replaceState(null, "", momentLink()), ADDRESS_MS);
}

// A kept replay is in this browser alone, so there the file is what to share.
export async function shareMoment() {
  if (!summary) return;
  const kept = opened.filter(({ id }) => id);
  kept.forEach(download);
  if (kept.length) tell(`Send this file, and say tick ${summary.tick}. Once it is on the web, open it by its address to get a link.`);
  else if (await copy(String(momentLink()))) tell(`The link to tick ${summary.tick} is copied`);
}
