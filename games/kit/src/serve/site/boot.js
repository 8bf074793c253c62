// miniquad's gl.js expects to load the wasm itself, and so does wasm-bindgen's glue. The glue does it, and gets
// miniquad's functions, which the wasm imports from "env", as a module. That must be set up before any other module.
{
  register_plugins(plugins);
  const exports = Object.keys(importObject.env).map((name) => `export const ${name} = importObject.env.${name};`);
  const env = URL.createObjectURL(new Blob(exports, { type: "text/javascript" }));
  const map = Object.assign(document.createElement("script"), { type: "importmap" });
  map.textContent = JSON.stringify({ imports: { env } });
  document.head.append(map);
  import("./play.js");
}
