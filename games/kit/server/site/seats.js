// Seat tokens. Each open tab has its own, and a new tab takes up one that a closed tab left in the same room.
// Web Locks would tell which are in use, but a page on plain http has none.

import { randomHex, roomName, settings, tabStore } from "./site.js";

const MOST = 200;
// A tab that was killed could not let go of its token, and shows that by not answering.
const ANSWER_MS = 1500;
// Long enough for another tab's write to arrive.
const SETTLE_MS = 100;

const tab = randomHex(8);
let answering;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Each is { key, place, token, holder, time }.
const read = (key) => ({ ...JSON.parse(settings.get(key) ?? "{}"), key });
const write = ({ key, ...seat }) => settings.set(key, JSON.stringify({ ...seat, time: Date.now() }));
const newestFirst = () => settings.keys("seat.").map(read).sort((a, b) => b.time - a.time);

function startAnswering() {
  const worker = new Worker(new URL("holder.js", import.meta.url));
  worker.postMessage(tab);
  return new Promise((resolve) => (worker.onmessage = worker.onerror = resolve));
}

async function isOpen(other) {
  const channel = new BroadcastChannel("instep.seats");
  const answered = new Promise((resolve) => (channel.onmessage = ({ data }) => data.answers === other && resolve(true)));
  channel.postMessage({ asks: other });
  return Promise.race([answered, pause(ANSWER_MS)]).finally(() => channel.close());
}

// Of tabs that take one seat at once, the last to write has it.
async function take(key) {
  const { holder } = read(key);
  if (holder && (await isOpen(holder))) return false;
  const seat = read(key);
  if (seat.holder && seat.holder !== holder) return false;
  write({ ...seat, holder: tab });
  await pause(SETTLE_MS);
  return read(key).holder === tab;
}

// This tab's seat from before a reload, or else the one that was left last.
async function choose(place) {
  const seats = newestFirst().filter((seat) => roomName(seat.place ?? "") === place);
  const token = tabStore.get(`seat.${place}`);
  const own = seats.filter((seat) => seat.token === token);
  if (token && own.length === 0) return { token };
  for (const seat of new Set([...own, ...seats])) if (await take(seat.key)) return seat;
  return {};
}

// Gives { fill, store } for the token of this tab in a room.
export async function claimSeat(place) {
  await (answering ??= startAnswering());
  let { key = `seat.${randomHex(8)}`, token } = await choose(place);
  for (const old of newestFirst().slice(MOST)) settings.remove(old.key);
  const isOurs = () => [tab, undefined].includes(read(key).holder);
  function store(bytes) {
    token = bytes.join();
    tabStore.set(`seat.${place}`, token);
    if (isOurs()) write({ key, place, token, holder: tab });
  }
  addEventListener("pagehide", () => token && isOurs() && write({ key, place, token }));
  // A page that comes back from the browser's cache has let go of its seat.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  return {
    store,
    fill(fresh) {
      fresh.set(token?.split(",").map(Number) ?? []);
      store(fresh);
    },
  };
}
