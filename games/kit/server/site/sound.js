// Plays the samples that the game makes. Browsers allow sound only after a press, so it is silent until then.

const sounds = new Map();
const loops = new Map();
let loaded = 0;
let context;
let output;

function wake() {
  if (!context) {
    context = new AudioContext({ latencyHint: "interactive" });
    output = new DynamicsCompressorNode(context, { threshold: -6 });
    output.connect(context.destination);
  }
  if (context.state !== "running") context.resume();
}
for (const press of ["keydown", "pointerup"]) addEventListener(press, wake, true);
// Nothing updates a loop while frames have stopped.
document.addEventListener("visibilitychange", () => (document.hidden ? context?.suspend() : context?.resume()));

function start(sound, { volume, pitch, pan = 0, loop = false }) {
  const source = new AudioBufferSourceNode(context, { buffer: sounds.get(sound), playbackRate: pitch, loop });
  const gain = new GainNode(context, { gain: volume });
  source.connect(gain).connect(new StereoPannerNode(context, { pan })).connect(output);
  source.start();
  return { sound, source, gain };
}

const canPlay = (...numbers) => context?.state === "running" && numbers.every(Number.isFinite);

export function loadSound(samples, sampleRate) {
  const buffer = new AudioBuffer({ length: Math.max(1, samples.length), sampleRate });
  buffer.copyToChannel(samples, 0);
  sounds.set(++loaded, buffer);
  return loaded;
}

export const forgetSound = (sound) => sounds.delete(sound);

export function playSound(sound, volume, pitch, pan) {
  if (canPlay(volume, pitch, pan)) start(sound, { volume, pitch, pan });
}

export function setLoop(key, sound, volume, pitch) {
  const isHeard = volume > 0 && canPlay(volume, pitch);
  if (!isHeard || loops.get(key)?.sound !== sound) {
    loops.get(key)?.source.stop();
    loops.delete(key);
  }
  if (!isHeard) return;
  if (!loops.has(key)) loops.set(key, start(sound, { volume: 0, pitch, loop: true }));
  const { source, gain } = loops.get(key);
  gain.gain.setTargetAtTime(volume, context.currentTime, 0.02);
  source.playbackRate.setTargetAtTime(pitch, context.currentTime, 0.02);
}
