// Has a page's wasm play a replay, with no browser around it. The other side is in exports.rs.
const fs = require("fs");
const [wasmFile, questionFile, answerFile] = process.argv.slice(1);

const compiled = new WebAssembly.Module(fs.readFileSync(wasmFile));
const imports = {};
for (const { module, name } of WebAssembly.Module.imports(compiled)) {
  (imports[module] ??= {})[name] = () => {
    throw new Error(`the rules call out to the browser: ${name}`);
  };
}
const wasm = new WebAssembly.Instance(compiled, imports).exports;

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
