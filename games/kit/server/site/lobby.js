// The front page. Names come from strangers, so they are only ever set as textContent or escaped into addresses.

import { drawCover, hueOf } from "./covers.js";
import { download, find, forget, handOver, listKept, setTitle, titleOf, viewerFor } from "./kept.js";
import { steerByPad } from "./pad.js";
import { $, each, gameNamed, isMixedContent, isServed, onDrop, pageFor, randomHex, roomLink, roomName, server, setText, settings, site } from "./site.js";

const PATIENCE_MS = 3000;
const LISTED = ["listed", "true"];
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
// Among strangers, one who can wait for a seat sees the ping first.
const asking = (game) => (game.has_queue ? [["ask", "true"]] : []);
const isFull = (room) => room.players >= gameNamed(room.game).max_players;

function fill(template, game, title, about) {
  const element = $(template).content.firstElementChild.cloneNode(true);
  element.style.setProperty("--hue", hueOf(site.games.indexOf(game)));
  $(".title", element).textContent = title;
  $(".about", element).textContent = about;
  // Each row has the same buttons, which a screen reader lists out of their places.
  for (const button of element.querySelectorAll("a, button")) button.ariaLabel = `${button.textContent}: ${title}`;
  return element;
}

function showTrouble(text) {
  setText("#trouble", text);
  $("#trouble").hidden = !text;
}

let wasReachable = true;

// While the server is down, what would lead to the browser's own error page is out of use.
function setReachable(isReachable) {
  const why = isMixedContent
    ? "This page is on https://, so the browser keeps it from its server, which is not. You can still play alone."
    : `The server is out of reach${isServed ? "" : ", so you can only play alone"}. Check your connection; this page keeps trying.`;
  if (isReachable !== wasReachable) showTrouble(isReachable ? "" : why);
  wasReachable = isReachable;
  each(isServed ? "main :is(a, .online button, button.online)" : "button.online", (element) => (element.inert = !isReachable));
}

async function ask(url) {
  try {
    const answer = await (await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) })).json();
    setReachable(true);
    return answer;
  } catch {
    setReachable(false);
  }
}

const openRooms = async () => (await ask(`${server}rooms.json`))?.filter((room) => gameNamed(room.game));

// Quick match fills only rooms of its own. With none to join, the name is one that another player who clicks at the same
// moment picks too.
async function quickMatch(game) {
  const rooms = (await openRooms())?.filter((room) => room.game === game.name && /^quick-\d+$/.test(room.room));
  if (!rooms) return;
  let number = 1;
  while (rooms.some(({ room }) => room === `quick-${number}`)) number++;
  location.href = pageFor(game.name, rooms.find((room) => !isFull(room))?.room ?? `quick-${number}`, asking(game));
}

async function whyNot(game, name) {
  if (/^\.{0,2}$|\p{Cc}/u.test(name)) return "Give it a name of printable letters, and not only dots.";
  if (/^private-|^quick-\d+$/.test(name)) return "That name is reserved for private rooms and quick matches.";
  const isTaken = await ask(`${roomLink(game.name, name)}/taken`);
  if (isTaken === undefined) return "The server is out of reach.";
  return isTaken ? `There is a room called ${name} already. Choose another name, or join it from the list.` : "";
}

function createRoom(game) {
  const form = $("#create form");
  const { room, listed } = form.elements;
  $("h3", form).textContent = `New ${game.title} room`;
  room.value = `${$("#name").value.trim() || "room"}-${randomHex(2)}`;
  listed.onchange = () => (room.hidden = room.disabled = !listed.checked);
  listed.checked = false;
  listed.onchange();
  (room.oninput = () => setText("#refusal", ""))();
  form.onsubmit = async (event) => {
    if (!event.submitter.value) return;
    event.preventDefault();
    const name = roomName(room.value);
    const refusal = listed.checked ? await whyNot(game, name) : (await openRooms()) ? "" : "The server is out of reach.";
    setText("#refusal", refusal);
    if (!refusal) location.href = listed.checked ? pageFor(game.name, name, [LISTED]) : pageFor(game.name, `private-${randomHex(16)}`);
  };
  $("#create").showModal();
}

function gameCard(game, index) {
  const card = fill("#game", game, game.title, game.about);
  $(".seats", card).textContent = game.max_players > 2 ? `up to ${game.max_players}` : plural(game.max_players, "player");
  $(".quick", card).onclick = () => quickMatch(game);
  $(".create", card).onclick = () => createRoom(game);
  $(".solo", card).href = pageFor(game.name);
  Object.assign($(".menus", card), { href: pageFor(game.name, null, [["title", "true"]]), hidden: !game.has_shell });
  Object.assign($(".training", card), { href: pageFor(game.name, null, [["training", "true"]]), hidden: !game.has_training });
  drawCover($("canvas", card), index, game.name);
  return card;
}

function roomRow(room) {
  const game = gameNamed(room.game);
  const facts = [game.title, `${Math.min(room.players, game.max_players)} of ${plural(game.max_players, "player")}`];
  if (room.players > game.max_players) facts.push(`${room.players - game.max_players} waiting`);
  if (room.spectators) facts.push(`${room.spectators} watching`);
  if (room.hosts) facts.push("hosted");
  const row = fill("#room", game, room.room, facts.join(" · "));
  $(".watch", row).href = pageFor(room.game, room.room, [LISTED, ["watch", "true"]]);
  $(".join", row).href = pageFor(room.game, room.room, [LISTED, ...asking(game)]);
  $(".join", row).hidden = isFull(room) && !game.has_queue;
  return row;
}

function replayRow(replay) {
  const game = gameNamed(replay.game);
  const [named, kind] = [titleOf(replay.id), game?.title ?? replay.game];
  const title = named ?? kind;
  const facts = [named && kind, new Date(replay.time).toLocaleString(), `${Math.ceil(replay.size / 1000)} KB`];
  const row = fill("#replay", game, title, facts.filter(Boolean).join(" · "));
  $(".rename", row).onclick = () => rename(replay);
  $(".watch", row).href = viewerFor([replay.id]);
  $(".save", row).onclick = async () => download(await find(replay.id));
  $(".delete", row).onclick = () => deleteReplays([replay], `Delete the replay of ${title}?`);
  return row;
}

function rename({ id }) {
  const input = $("#rename input");
  input.value = titleOf(id) ?? "";
  $("#rename form").onsubmit = ({ submitter }) => submitter.value && (setTitle(id, input.value), showReplays());
  $("#rename").showModal();
}

async function deleteReplays(replays, question) {
  if (confirm(question)) await forget(replays.map(({ id }) => id)).finally(showReplays);
}

async function showReplays() {
  const replays = await listKept();
  $("#replays").replaceChildren(...replays.map(replayRow));
  $("#delete-all").hidden = replays.length < 2;
  $("#delete-all").onclick = () => deleteReplays(replays, `Delete all ${replays.length} replays?`);
}

// Rows are replaced only when the list changes, so that focus and clicks are not lost.
async function followRooms(shown) {
  const rooms = await openRooms();
  const list = $("#rooms");
  list.dataset.empty = rooms ? "Nobody is playing yet. Start a quick match, and others will find you here." : "The server is out of reach.";
  if (JSON.stringify(rooms) !== shown) list.replaceChildren(...(rooms ?? []).map(roomRow));
  setTimeout(followRooms, 2000, JSON.stringify(rooms));
}

if (site.games.length === 1) document.title = $("h1").textContent = site.games[0].title;
$("#name").value = settings.get("name") ?? "";
$("#name").oninput = ({ target }) => settings.set("name", target.value.trim());
$("#games").append(...site.games.map(gameCard));
if (server) followRooms();
else for (const element of document.querySelectorAll(".online")) element.hidden = true;
onDrop((files) => handOver(files).then((viewer) => location.assign(viewer), ({ message }) => showTrouble(message)));
steerByPad(() => $("dialog[open]") ?? document.body);
await showReplays();
if (location.hash === "#replays") $("#replays").parentElement.scrollIntoView();
