// Draws a line in the browser's own fonts, for scripts and emoji that the game's fonts lack.

const WIDEST = 4096;

export function lettering(words, pixels, height) {
  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  const font = (pen.font = `bold ${pixels}px sans-serif`);
  Object.assign(canvas, { width: Math.min(Math.ceil(pen.measureText(words).width) || 1, WIDEST), height });
  Object.assign(pen, { font, fillStyle: "#fff" }).fillText(words, 0, height * 0.75);
  return new Uint8Array(pen.getImageData(0, 0, canvas.width, height).data.buffer);
}
