// The page around a game: it starts the wasm, and is the other side of the `web` modules of the kit's crates.

import { download, find, keep, keepOnParting, nameOf, storageTrouble, watchFiles } from "./kept.js";
import { FULL, loadPage, nextFont } from "./load.js";
import { claimSeat } from "./seats.js";
import { $, gameNamed, onDrop, pageFor, randomHex, readAddress, roomLink, settings, site, tabStore } from "./site.js";
import { forgetSound, loadSound, playSound, setLoop } from "./sound.js";
import { gamepad } from "./touch.js";

const { game, room, options } = readAddress();
const kind = room ? "room" : game ? "local" : "viewer";
const isWatching = /^(|1|true|yes|on)$/i.test(options.getAll("watch").at(-1) ?? "no");
const recording = {
  id: randomHex(8),
  time: Date.now(),
  game,
  bytes: new Uint8Array(),
};
const dropped = [];
let running;
let seat;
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

function announce(selector, text) {
  if ($(`${selector} p`).textContent !== text) $(`${selector} p`).textContent = text;
  $(selector).hidden = false;
}

function gaveWay(why) {
  announce("#gave-way", `${why}. What you played is kept under Your replays in the lobby, as a branch of this recording.`);
}

function request() {
  const all = new URLSearchParams(options);
  if (!all.has("name") && settings.get("name")) all.set("name", settings.get("name"));
  waiting(undefined);
  return kind === "viewer" ? [] : [kind, roomLink(game, room ?? "solo", all)];
}

function recorded() {
  recording.bytes = running?.replay() ?? recording.bytes;
  return recording.bytes;
}

function keepRecording() {
  if (recorded().length === 0) return;
  $("#save").hidden = false;
  keep(recording).then(
    () => ($("#unkept").hidden = true),
    (cause) => announce("#unkept", `This match is not being kept, as ${storageTrouble(cause)}. It will be once there is room, if this page is still open.`),
  );
  tabStore.set(`recording.${game}/${room}`, recording.id);
}

// Once a second, or less often as the recording grows.
function keepRecordingOften() {
  keepRecording();
  setTimeout(keepRecordingOften, 1000 + recording.bytes.length / 500);
}

function tickWhileFramesStop() {
  let lastFrame = performance.now();
  (function frame() {
    lastFrame = performance.now();
    requestAnimationFrame(frame);
  })();
  new Worker(new URL("timer.js", import.meta.url)).onmessage = () => {
    if (document.hidden || performance.now() - lastFrame > 250) running?.tick();
  };
}

async function copyLink({ target }) {
  try {
    await navigator.clipboard.writeText($("#link").value);
  } catch {
    // A page on plain http has no clipboard.
    return prompt("Copy this link:", $("#link").value);
  }
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy link"), 1500);
}

function watch(replays) {
  dropped.push(...replays);
  $("#empty").hidden = replays.length > 0;
}

// A match that is being played keeps its page.
const openFiles = (files) => watchFiles(files, kind === "room" ? (viewer) => open(viewer, "_blank", "noopener") : undefined);

function furnish() {
  document.title = $("#title").textContent = kind === "viewer" ? "Replay" : (gameNamed(game)?.title ?? game);
  $("#room").textContent = room?.startsWith("private-") ? "private room" : (room ?? "");
  $("#touch").hidden = kind === "viewer" || isWatching;
  gameNamed(game)?.buttons.forEach((name, index) => ($("#buttons").children[index].textContent = name));
  if (room) $("#link").value = pageFor(game, room, [...options].filter(([name]) => !site.personal_options.includes(name)));
  each(`.in-${kind}`, (element) => (element.hidden = false));
  each(".copy", (button) => (button.onclick = copyLink));
  each(".choose", (button) => (button.onclick = () => $("#files").click()));
  $("#files").onchange = ({ target }) => openFiles([...target.files]);
  each(".save", (button) => (button.onclick = () => download({ ...recording, bytes: recorded() })));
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

function showBuild(done, total) {
  waiting(total ? `Building the game: ${done} of ${total} parts. Only its first player waits for this` : "Waiting to build the game");
  Object.assign($("#waiting progress"), { hidden: false, max: total || 1, value: done });
}

async function startGame() {
  if (game && !gameNamed(game)) throw new Error(`this site has no game called ${game}`);
  const page = !game || options.getAll("netcode").at(-1)?.toLowerCase() === "ggrs" ? FULL : game;
  const claiming = room && !isWatching && claimSeat(`${game}/${room}`);
  const [start, claimed] = await Promise.all([loadPage(page, showBuild), claiming]);
  $("#waiting progress").hidden = true;
  seat = claimed;
  start();
}

window.instepPage = {
  request,
  seatToken: (fresh) => seat.fill(fresh),
  storeSeatToken: (token) => seat.store(token),
  gaveWay,
  waiting,
  fail,
  nextFont,
  gamepad,
  loadSound,
  forgetSound,
  playSound,
  setLoop,
  attach: (handle) => (running = handle),
  setting: settings.get,
  storeSetting: settings.set,
  nextDroppedName: () => dropped[0] && nameOf(dropped[0]),
  takeDropped: () => dropped.shift().bytes,
};

window.instep = {
  status() {
    const report = JSON.parse(running?.status() ?? '{ "state": "connecting", "confirmed": 0, "players": 0 }');
    return error ? { ...report, state: "gone", error } : report;
  },
  replay: recorded,
};

furnish();
try {
  await offerKeptReplays();
  if (game || dropped.length) await startGame();
  else waiting(undefined);
  tickWhileFramesStop();
  keepRecordingOften();
  addEventListener("pagehide", () => {
    keepRecording();
    keepOnParting(recording);
  });
} catch (cause) {
  fail(`the game could not start: ${cause.message}`);
}
