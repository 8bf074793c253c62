// What the lobby and the game's page both know: the games, and how addresses are made.

// Nothing else can run without it, so this says its own failure.
export const site = await fetch("site.json")
  .then((answer) => answer.json())
  .catch((cause) => {
    document.body.replaceChildren(Object.assign(document.createElement("p"), { role: "alert", textContent: "The server is out of reach. Check your connection, and reload the page." }));
    throw cause;
  });
export const $ = (selector, within = document) => within.querySelector(selector);
export const each = (selector, action) => document.querySelectorAll(selector).forEach(action);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Setting the same text again would have a screen reader repeat it.
export function setText(selector, text) {
  if ($(selector).textContent !== text) $(selector).textContent = text;
}

export const gameNamed = (name) => site.games.find((game) => game.name === name);

const root = new URL(".", document.baseURI).href;
export const isServed = site.hosting === "served";

// Where rooms are, or null on a static site that was exported without a server.
export const server = isServed ? root : site.server;

export const isMixedContent = location.protocol === "https:" && /^http:\/\/(?!(localhost|127\.0\.0\.1|\[::1\])[:/])/i.test(server);

// The one spelling of a room's name, as the server has it.
export const roomName = (typed) => typed.trim().toLowerCase().normalize();

const query = (options) => String(new URLSearchParams(options)).replace(/^./, "?$&");
const path = (...parts) => parts.filter(Boolean).map(encodeURIComponent).join("/");

// The link that native peers take too.
export const roomLink = (game, room, options) => (server ?? root) + path(game, room) + query(options);

// The page for a room or, with no room, for playing alone. A static host has only files, so there the query says it.
export function pageFor(game, room, options = []) {
  if (isServed) return roomLink(game, room, options);
  return `${root}play.html${query([["game", game], ...(room ? [["room", room]] : []), ...options])}`;
}

// As native peers decode a link: a % that begins no escape stands for itself, where decodeURIComponent would throw.
const decode = (part) => new URLSearchParams(`=${part.replace(/[+&]/g, encodeURIComponent)}`).get("");

// The reverse of pageFor, for this page.
export function readAddress() {
  const options = new URLSearchParams(location.search);
  let [game, room] = location.pathname.slice(new URL(root).pathname.length).split("/").map(decode);
  if (game === "play.html" || !isServed) {
    [game, room] = [options.get("game"), options.get("room")];
    options.delete("game");
    options.delete("room");
  }
  return { game: game?.toLowerCase(), room: roomName(room ?? "") || undefined, options };
}

// The reverse of roomLink, unless the link is of another server.
export function readLink(link) {
  const [url, base] = [new URL(link), new URL(server ?? root)];
  if (url.origin !== base.origin || !url.pathname.startsWith(base.pathname)) return undefined;
  return { room: roomName(decode(url.pathname.split("/").at(-1))), options: url.searchParams };
}

// Storage throws where the user has blocked it; the game then plays without.
function store(kind) {
  const attempt = (action) => {
    try {
      return action(window[kind]) ?? undefined;
    } catch {}
  };
  return {
    get: (key) => attempt((storage) => storage.getItem(`instep.${key}`)),
    set: (key, value) => attempt((storage) => storage.setItem(`instep.${key}`, value)),
    keys: (prefix) =>
      (attempt(Object.keys) ?? []).filter((key) => key.startsWith(`instep.${prefix}`)).map((key) => key.slice("instep.".length)),
    remove: (key) => attempt((storage) => storage.removeItem(`instep.${key}`)),
  };
}
export const settings = store("localStorage");
export const tabStore = store("sessionStorage");

export const randomHex = (bytes) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export function onDrop(handle) {
  addEventListener("dragover", (event) => event.preventDefault());
  const take = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
    if (event.dataTransfer.files.length) handle([...event.dataTransfer.files]);
  };
  addEventListener("drop", take, true);
}
