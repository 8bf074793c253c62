// Puts a question to a page's wasm, with no browser around it. The other side is the peer crate's `web/questions.rs`.
import fs from "node:fs";
import modules from "node:module";
import { pathToFileURL } from "node:url";

const [surroundings, wasmFile, questionFile, answerFile] = process.argv.slice(1);
const compiled = new WebAssembly.Module(fs.readFileSync(wasmFile));
const imported = WebAssembly.Module.imports(compiled);

// Every import throws, since rules must need none.
function bare() {
  const imports = {};
  for (const { module, name } of imported) {
    (imports[module] ??= {})[name] = () => {
      throw new Error(`the rules call out to the browser: ${name}`);
    };
  }
  return new WebAssembly.Instance(compiled, imports).exports;
}

// Through wasm-bindgen's glue, so that the wasm has a clock and random numbers. The window's functions do nothing.
async function glued() {
  const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
  const ofWindow = imported.filter(({ module }) => module === "env");
  const env = asModule(ofWindow.map(({ name }) => `export function ${name}() {}`).join("\n"));
  modules.register(asModule(`
    export const resolve = (name, context, next) =>
      name === "./gl.js" ? { url: ${JSON.stringify(env)}, shortCircuit: true } : next(name, context);
    export const load = (url, context, next) => next(url, { ...context, format: "module" });
  `));
  const glue = await import(pathToFileURL(wasmFile.replace(/_bg\.wasm$/, ".js")));
  return glue.initSync({ module: compiled });
}

const wasm = await { bare, glued }[surroundings]();

function mailbox(length) {
  const start = wasm.instep_mailbox(length) >>> 0;
  return Buffer.from(wasm.memory.buffer, start, length);
}

const question = fs.readFileSync(questionFile);
question.copy(mailbox(question.length));
try {
  wasm.main(0, 0);
  fs.writeFileSync(answerFile, mailbox(wasm.instep_mailbox_length()));
} catch (error) {
  console.error(mailbox(wasm.instep_mailbox_length()).toString() || error.message);
  process.exitCode = 1;
}
