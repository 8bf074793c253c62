// The front page. Names come from strangers, so they are only ever set as textContent or escaped into addresses.

import { drawCover, hueOf } from "./covers.js";
import { download, find, forget, listKept, viewerFor, watchFiles } from "./kept.js";
import { $, gameNamed, onDrop, pageFor, randomHex, server, settings, site } from "./site.js";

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
  return element;
}

async function openRooms() {
  const rooms = await (await fetch(`${server}rooms.json`)).json();
  return rooms.filter((room) => gameNamed(room.game));
}

// Quick match fills only rooms of its own. With none to join, the name is one that another player who clicks at the same
// moment picks too.
async function quickMatch(game) {
  const rooms = (await openRooms().catch(() => [])).filter((room) => room.game === game.name && /^quick-\d+$/.test(room.room));
  let number = 1;
  while (rooms.some(({ room }) => room === `quick-${number}`)) number++;
  location.href = pageFor(game.name, rooms.find((room) => !isFull(room))?.room ?? `quick-${number}`, asking(game));
}

function createRoom(game) {
  const form = $("#create form");
  const { room, listed } = form.elements;
  $("h3", form).textContent = `New ${game.title} room`;
  room.value = `${$("#name").value.trim() || "room"}-${randomHex(2)}`;
  listed.onchange = () => (room.hidden = room.disabled = !listed.checked);
  listed.checked = false;
  listed.onchange();
  form.onsubmit = ({ submitter }) => {
    if (!submitter.value) return;
    location.href = listed.checked ? pageFor(game.name, room.value.trim(), [LISTED]) : pageFor(game.name, `private-${randomHex(16)}`);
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
  const title = game?.title ?? replay.game;
  const row = fill("#replay", game, title, `${new Date(replay.time).toLocaleString()} · ${Math.ceil(replay.size / 1000)} KB`);
  $(".watch", row).href = viewerFor([replay.id]);
  $(".save", row).onclick = async () => download(await find(replay.id));
  $(".delete", row).onclick = () => deleteReplays([replay], `Delete the replay of ${title}?`);
  return row;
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
  const rooms = await openRooms().catch(() => null);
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
onDrop(watchFiles);
await showReplays();
if (location.hash === "#replays") $("#replays").parentElement.scrollIntoView();
