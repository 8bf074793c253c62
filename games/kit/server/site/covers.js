// A picture for each game's card, made from its place in the list and its name, so that any game has one.

const MOTIFS = [
  function bursts(pen, random, width, height) {
    const [x, y] = [width * 0.72, height * 0.5];
    for (let angle = 0; angle < 6.28; angle += 0.16) {
      const [near, far] = [30 + random() * 50, 140 + random() * 420];
      pen.line(2 + random() * 7, [x + near * Math.cos(angle), y + near * Math.sin(angle)], [x + far * Math.cos(angle), y + far * Math.sin(angle)]);
    }
  },
  function lanes(pen, random, width, height) {
    for (let lane = -3; lane < 9; lane++) {
      const bend = (x) => [x, lane * 36 + height * 0.4 * Math.sin(x / 150) * (x / width)];
      pen.line(3 + random() * 12, ...Array.from({ length: 70 }, (_, step) => bend(step * 10)));
    }
  },
  function bubbles(pen, random, width, height) {
    for (let count = 0; count < 60; count++) pen.dot(8 + random() ** 4 * 110, [random() * width, random() * height]);
  },
  function corridors(pen, random, width, height) {
    for (let x = 0; x < width; x += 40) {
      for (let y = 10; y < height; y += 40) pen.line(7, [x, y], random() < 0.5 ? [x + 40, y] : [x, y + 40]);
    }
  },
  function peaks(pen, random, width, height) {
    for (let count = 0; count < 70; count++) {
      const [x, y, size] = [random() * width, 30 + random() * height, 12 + random() * 22];
      pen.line(6, [x - size, y], [x, y - size * 1.7], [x + size, y], [x - size, y]);
    }
  },
  function spiral(pen, random, width, height) {
    for (let turn = 2; turn < 60; turn += 3.2 / (turn + 2)) {
      pen.dot(22, [width * 0.7 + turn * 11 * Math.cos(turn), height / 2 + turn * 7 * Math.sin(turn)]);
    }
  },
];
const HUES = [8, 38, 196, 272, 138, 328];

export const hueOf = (index) => HUES[index % HUES.length] ?? 230;

export function drawCover(canvas, index, name) {
  const [context, hue, { width, height }] = [canvas.getContext("2d"), hueOf(index), canvas];
  let seed = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 65521, 7) + 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const sky = context.createLinearGradient(0, height, width, 0);
  sky.addColorStop(0, `hsl(${hue - 25} 60% 14%)`);
  sky.addColorStop(1, `hsl(${hue + 8} 72% 42%)`);
  context.fillStyle = sky;
  context.fillRect(0, 0, width, height);
  context.lineCap = context.lineJoin = "round";
  const line = (thickness, ...points) => {
    context.strokeStyle = `hsl(${hue + random() * 30} 100% 80% / ${0.12 + random() * 0.55 * (points.at(-1)[0] / width)})`;
    context.lineWidth = thickness;
    context.beginPath();
    for (const point of points) context.lineTo(...point);
    context.stroke();
  };
  const dot = (size, [x, y]) => line(size, [x, y], [x + 0.1, y]);
  MOTIFS[index % MOTIFS.length]({ line, dot }, random, width, height);
}
