// Fetches the wasm of one game. A server may have to build it first.

import { site } from "./site.js";

// The page that has every game, the viewer and ggrs.
export const FULL = "all.games";

async function folderOf(name, showBuild) {
  while (!site.pages?.[name]) {
    const { state, page, done, total } = await (await fetch(`instep.build/${name}`)).json();
    if (state === "built") return page;
    if (state === "failed") throw new Error("its page did not build. The server's terminal says why");
    showBuild(done, total);
    await new Promise((resolve) => setTimeout(resolve, 300));
  }
  return site.pages[name];
}

let loadedFolder;

// Whether the server has a newer page than the one that runs. While it builds, or cannot, this throws what to show.
export async function isRebuilt(name) {
  const { state, page } = await (await fetch(`instep.build/${name}`)).json();
  if (state !== "built") throw new Error(state === "failed" ? "The source does not build. The server's terminal says why" : "Building");
  return page !== loadedFolder;
}

let arrivedFont;
let wholeFont;

async function fetchFont(name) {
  const answer = await fetch(new URL(name, import.meta.url));
  if (!answer.ok) throw new Error(`${name} is missing`);
  arrivedFont = new Uint8Array(await answer.arrayBuffer());
}

export function nextFont(isWholeWanted) {
  if (isWholeWanted) wholeFont ??= fetchFont("whole.ttf").catch(console.warn);
  const font = arrivedFont;
  arrivedFont = undefined;
  return font;
}

// Gives a function that starts the page of this name: a game's, or FULL.
export async function loadPage(name, showBuild) {
  if (!document.createElement("canvas").getContext("webgl")) throw new Error("this browser has no WebGL.\nTurn on its hardware acceleration, or use another browser.");
  loadedFolder = await folderOf(name, showBuild);
  const folder = new URL(`${loadedFolder}/`, document.baseURI);
  const font = name === FULL ? (wholeFont = fetchFont("whole.ttf")) : fetchFont("latin.ttf");
  const download = fetch(`${folder}game_bg.wasm`);
  const [glue, loader] = await Promise.all([import(`${folder}game.js`), import(`${folder}gl.js`), font]);
  const wasm = await glue.default({ module_or_path: download });
  loader.attach(wasm);
  return () => wasm.main();
}
