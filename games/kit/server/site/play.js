// The page around a game: it starts the wasm, and is the other side of the `web` modules of the kit's crates.

import { asset, loadAssets, nextAssets } from "./assets.js";
import { download, find, nameOf, watchFiles } from "./kept.js";
import { FULL, isRebuilt, loadPage, nextFont } from "./load.js";
import * as matches from "./matches.js";
import { $, gameNamed, onDrop, pageFor, readAddress, readLink, roomLink, server, settings, site, tabStore } from "./site.js";
import { decodedClip, renderedClip, startVoice } from "./sound.js";
import { gamepad, gamepads, keyLabel, touched } from "./touch.js";

const { game, room, options } = readAddress();
const kind = room ? "room" : game ? "local" : "viewer";
const isWatching = /^(|1|true|yes|on)$/i.test(options.getAll("watch").at(-1) ?? "no");
const page = !game || options.getAll("netcode").at(-1)?.toLowerCase() === "ggrs" ? FULL : game;
const dropped = [];
let resumed = {};
let error;

const each = (selector, action) => document.querySelectorAll(selector).forEach(action);

function fail(message) {
  if (error) return;
  error = message;
  console.error(message);
  $("#failure p").textContent = message.replace(/^./, (first) => first.toUpperCase());
  $("#failure").hidden = false;
  $("#waiting").hidden = true;
}

function waiting(text) {
  const [card, heading] = [$("#waiting"), $("#waiting h2")];
  if (card.hidden !== !(text && !error)) card.hidden = !card.hidden;
  if (text && heading.textContent !== text) heading.textContent = text;
}

function gaveWay(why) {
  matches.announce("#gave-way", `${why}. What you played is kept under Your replays in the lobby, as a branch of this recording.`);
}

function request() {
  const all = new URLSearchParams(options);
  if (!all.has("name") && settings.get("name")) all.set("name", settings.get("name"));
  waiting(undefined);
  $("#waiting progress").hidden = true;
  return kind === "viewer" ? [] : [kind, roomLink(game, room ?? "solo", all), server ?? new URL(".", document.baseURI).href];
}

// The page for a link of this site's server; any other stays as it is.
function pageOf(link) {
  const own = readLink(link);
  return own ? pageFor(game, own.room, own.options) : link;
}

function showRoom(name, options) {
  $("#room").textContent = name?.startsWith("private-") ? "private room" : (name ?? "");
  if (name) $("#link").value = pageFor(game, name, [...options].filter(([name]) => !site.personal_options.includes(name)));
  each(".in-room", (element) => (element.hidden = !name));
}

// A game with menus of its own goes from room to room, and a reload comes back to the one that it is in.
function moveTo(own) {
  if (own?.room === readAddress().room) return;
  showRoom(own?.room, own?.options);
  history.replaceState(null, "", own ? pageFor(game, own.room, own.options) : pageFor(game, null, [["title", "true"]]));
}

function setWatching(isWatching) {
  const address = new URL(location);
  address.searchParams.delete("ask");
  if (isWatching) address.searchParams.set("watch", "true");
  else address.searchParams.delete("watch");
  history.replaceState(null, "", address);
  $("#touch").hidden = isWatching;
}

function enter(game, link, isWatching) {
  const own = link && readLink(link);
  if (own && isWatching) own.options.set("watch", "true");
  moveTo(own);
  return matches.begin(game, own?.room ?? link, isWatching);
}

function recordedAll(number, bytes, goesOn) {
  if (matches.isNewest(number) && !goesOn) moveTo(undefined);
  matches.recordedAll(number, bytes, goesOn);
}

function tickWhileFramesStop() {
  let lastFrame = performance.now();
  (function frame() {
    lastFrame = performance.now();
    requestAnimationFrame(frame);
  })();
  new Worker(new URL("timer.js", import.meta.url)).onmessage = () => {
    if (document.hidden || performance.now() - lastFrame > 250) matches.tick();
  };
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page on plain http has no clipboard.
    prompt("Copy this link:", text);
  }
}

async function copyLink({ target }) {
  if (!(await copy($("#link").value))) return;
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy link"), 1500);
}

function watch(replays) {
  dropped.push(...replays);
  $("#empty").hidden = replays.length > 0;
}

// A match that is being played keeps its page.
const openFiles = (files) => watchFiles(files, $("#room").textContent ? (viewer) => open(viewer, "_blank", "noopener") : undefined);

function furnish() {
  document.title = $("#title").textContent = kind === "viewer" ? "Replay" : (gameNamed(game)?.title ?? game);
  showRoom(room, options);
  $("#touch").hidden = kind === "viewer" || isWatching;
  gameNamed(game)?.buttons.forEach((name, index) => ($("#buttons").children[index].textContent = name));
  each(`.in-${kind}`, (element) => (element.hidden = false));
  each(".copy", (button) => (button.onclick = copyLink));
  each(".choose", (button) => (button.onclick = () => $("#files").click()));
  $("#files").onchange = ({ target }) => openFiles([...target.files]);
  each(".save", (button) => (button.onclick = matches.downloadNewest));
  $("#gave-way .close").onclick = () => ($("#gave-way").hidden = true);
  $("#retry").onclick = () => location.reload();
  $("#fullscreen").hidden = !document.fullscreenEnabled;
  $("#fullscreen").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
  $("#glcanvas").oncontextmenu = (event) => event.preventDefault();
  // Keys go to the canvas, so it takes the focus back.
  addEventListener("click", ({ target }) => target.matches("input") || $("#glcanvas").focus());
  new ResizeObserver(() => dispatchEvent(new Event("resize"))).observe($("#stage"));
  onDrop(openFiles);
}

async function offerKeptReplays() {
  if (kind === "viewer") watch((await Promise.all(options.getAll("replay").map(find))).filter(Boolean));
  const earlier = await find(tabStore.get(`recording.${game}/${room}`));
  $("#save-earlier").hidden = !earlier;
  $("#save-earlier").onclick = () => download(earlier);
  window.instep.earlierReplay = () => earlier?.bytes;
}

function showProgress(text, done, total) {
  waiting(text);
  Object.assign($("#waiting progress"), { hidden: false, max: total || 1, value: done });
}

const showBuild = (done, total) =>
  showProgress(total ? `Building the game: ${done} of ${total} parts. Only its first player waits for this` : "Waiting to build the game", done, total);

const playedGames = () => (game ? [game] : site.games.map(({ name }) => name));

async function startGame() {
  if (game && !gameNamed(game)) throw new Error(`this site has no game called ${game}`);
  const claiming = room && !isWatching && matches.claim(`${game}/${room}`);
  const loading = playedGames().map((name) => loadAssets(name, (done, total) => showProgress("Loading", done, total)));
  const [start] = await Promise.all([loadPage(page, showBuild), claiming, ...loading]);
  resumed = await matches.resumed();
  start();
  if (site.is_watched) followChanges();
}

async function followChanges() {
  try {
    await Promise.all(playedGames().map((name) => loadAssets(name)));
    if (await isRebuilt(page)) return matches.reloadAndResume();
    $("#building").hidden = true;
  } catch (cause) {
    matches.announce("#building", cause.message);
  }
  setTimeout(followChanges, 250);
}

window.instepPage = {
  request,
  ...matches,
  enter,
  setWatching,
  recordedAll,
  pageOf,
  copy,
  quit: () => location.assign(document.baseURI),
  isWatched: () => Boolean(site.is_watched),
  resumedReplay: () => resumed.bytes,
  resumedQuery: () => resumed.query,
  gaveWay,
  waiting,
  fail,
  nextFont,
  nextAssets,
  asset,
  gamepads,
  gamepad,
  touched,
  keyLabel,
  renderedClip,
  decodedClip,
  startVoice,
  setting: settings.get,
  storeSetting: settings.set,
  nextDroppedName: () => dropped[0] && nameOf(dropped[0]),
  takeDropped: () => dropped.shift().bytes,
};

window.instep = {
  status() {
    const report = JSON.parse(matches.report() ?? '{ "state": "connecting", "confirmed": 0, "players": 0 }');
    return error ? { ...report, state: "gone", error } : report;
  },
  replay: matches.recorded,
};

furnish();
try {
  await offerKeptReplays();
  if (game || dropped.length) await startGame();
  else waiting(undefined);
  tickWhileFramesStop();
  matches.keepRecordings();
} catch (cause) {
  fail(`the game could not start: ${cause.message}`);
}
