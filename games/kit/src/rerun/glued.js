// As node.js, but through wasm-bindgen's glue, so that the wasm has a clock and random numbers.
import fs from "node:fs";
import { register } from "node:module";
import { pathToFileURL } from "node:url";
const [wasmFile, questionFile, answerFile] = process.argv.slice(1);

const compiled = new WebAssembly.Module(fs.readFileSync(wasmFile));
const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const ofWindow = WebAssembly.Module.imports(compiled).filter(({ module }) => module === "env");
const env = asModule(ofWindow.map(({ name }) => `export function ${name}() {}`).join("\n"));
register(asModule(`
  export const resolve = (name, context, next) =>
    name === "env" ? { url: ${JSON.stringify(env)}, shortCircuit: true } : next(name, context);
  export const load = (url, context, next) => next(url, { ...context, format: "module" });
`));
const glue = await import(pathToFileURL(wasmFile.replace(/_bg\.wasm$/, ".js")));
const wasm = glue.initSync({ module: compiled });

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
