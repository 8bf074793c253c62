// The page around a game: it starts the wasm, and is the other side of the `web` modules of the kit's crates.

import { asset, loadAssets, nextAssets } from "./assets.js";
import * as bar from "./bar.js";
import { copy, showRoom } from "./invite.js";
import { download, find, handOver } from "./kept.js";
import { lettering } from "./lettering.js";
import { FULL, isRebuilt, loadPage, nextFont } from "./load.js";
import * as matches from "./matches.js";
import * as menu from "./menu.js";
import { steerByPad } from "./pad.js";
import { $, each, gameNamed, isMixedContent, onDrop, pageFor, readAddress, readLink, roomLink, server, settings, site, tabStore } from "./site.js";
import { decodedClip, renderedClip, startVoice } from "./sound.js";
import { furnishTouch, gamepad, gamepads, keyLabel, touched } from "./touch.js";
import * as viewer from "./viewer.js";

const { game, room, options } = readAddress();
const kind = room ? "room" : game ? "local" : "viewer";
const isWatching = /^(|1|true|yes|on)$/i.test(options.getAll("watch").at(-1) ?? "no");
const page = !game || options.getAll("netcode").at(-1)?.toLowerCase() === "ggrs" ? FULL : game;
let resumed = {};

function gaveWay(why) {
  matches.announce("#gave-way", `${why}. What you played is kept under Your replays in the lobby, as a branch of this recording.`);
}

function request() {
  const all = new URLSearchParams(options);
  for (const name of ["name", "arrivals"]) if (!all.has(name) && settings.get(name)) all.set(name, settings.get(name));
  if (all.get("arrivals") === "false") all.delete("arrivals");
  bar.waiting(undefined);
  return kind === "viewer" ? [] : [kind, roomLink(game, room ?? "solo", all), server ?? new URL(".", document.baseURI).href];
}

// The page for a link of this site's server; any other stays as it is.
function pageOf(link) {
  const own = readLink(link);
  return own ? pageFor(game, own.room, own.options) : link;
}

// A game goes from room to room, and a reload comes back to the one that it is in.
function moveTo(own) {
  if (own?.room === readAddress().room) return;
  showRoom(game, own?.room, own?.options);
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
    if (document.hidden || performance.now() - lastFrame > 200) matches.tick(!document.hidden);
  };
}

// A game keeps its page.
async function openFiles(files) {
  try {
    const address = await handOver(files);
    if (kind === "viewer") return location.assign(address);
    $("#dropped a").href = address;
    matches.announce("#dropped", `${files[0].name} is ready.`);
  } catch ({ message }) {
    bar.tell(message);
  }
}

function furnish() {
  document.title = $("#title").textContent = kind === "viewer" ? "Replay" : (gameNamed(game)?.title ?? game);
  document.body.classList.toggle("viewing", kind === "viewer");
  showRoom(game, room, options);
  furnishTouch(gameNamed(game)?.buttons ?? []);
  menu.furnishMenu(gameNamed(game), bar.leave);
  $("#touch").hidden = kind === "viewer" || isWatching;
  each(`.in-${kind}`, (element) => (element.hidden = false));
  each(".choose", (button) => (button.onclick = () => $("#files").click()));
  $("#files").onchange = ({ target }) => target.files.length && openFiles([...target.files]);
  $(".share-moment").onclick = viewer.shareMoment;
  each(".save", (button) => (button.onclick = matches.downloadNewest));
  each("aside .close", (button) => (button.onclick = () => (button.parentElement.hidden = true)));
  $("#retry").onclick = () => location.reload();
  $("#glcanvas").oncontextmenu = (event) => event.preventDefault();
  if (kind === "viewer") [$("#glcanvas").ariaLabel, $("#failure h2").textContent] = ["The replay", "The replay does not open"];
  new ResizeObserver(() => dispatchEvent(new Event("resize"))).observe($("#stage"));
  const scope = () => (menu.rebinding() ? null : ($("#invitation[open]") ?? $("#menu[open]") ?? $(".card:not([hidden])")));
  steerByPad(scope, menu.openMenu);
  onDrop(openFiles);
}

async function offerEarlierReplay() {
  const earlier = await find(tabStore.get(`recording.${game}/${room}`));
  $("#save-earlier").hidden = !earlier;
  $("#save-earlier").onclick = () => download(earlier);
  window.instep.earlierReplay = () => earlier?.bytes;
}

const showBuild = (done, total) =>
  bar.waiting(total ? `Building the game: ${done} of ${total} parts. Only its first player waits for this` : "Waiting to build the game", done, total);

const playedGames = () => (game ? [game] : site.games.map(({ name }) => name));

async function startGame() {
  if (game && !gameNamed(game)) throw new Error(`this site has no game called ${game}. The lobby lists those that it has.`);
  if (room && isMixedContent) throw new Error(`this page is on https://, so the browser keeps it from ${server}.\nWhoever runs the game has to give that server an https:// address.`);
  const claiming = room && !isWatching && matches.claim(`${game}/${room}`);
  const loading = playedGames().map((name) => loadAssets(name, (done, total) => bar.waiting("Loading", done, total)));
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
  ...bar,
  ...menu,
  ...viewer,
  enter,
  setWatching,
  recordedAll,
  pageOf,
  copy,
  quit: () => location.assign("index.html"),
  isWatched: () => Boolean(site.is_watched),
  resumedReplay: () => resumed.bytes,
  resumedQuery: () => resumed.query,
  gaveWay,
  lettering,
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
};

window.instep = {
  status() {
    const report = JSON.parse(matches.report() ?? '{ "state": "connecting", "confirmed": 0, "players": 0 }');
    return bar.error ? { ...report, state: "gone", error: bar.error } : report;
  },
  replay: matches.recorded,
  viewer: () => viewer.summary,
};

furnish();
try {
  await offerEarlierReplay();
  if (game || (await viewer.loadReplays(options))) await startGame();
  else bar.waiting(undefined);
  tickWhileFramesStop();
  matches.keepRecordings();
} catch (cause) {
  // A fetch that fails says little.
  const isLost = cause instanceof TypeError && /fetch|load failed|network/i.test(cause.message);
  bar.fail(isLost ? "the download broke off.\nCheck your connection, and try again." : cause.message);
}
