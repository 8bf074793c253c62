// Decodes and mixes a game's sounds. Browsers allow sound only after a press, so it is silent until then.

import { settings } from "./site.js";

// Over how many seconds a loop follows a change, so that it does not click.
const GLIDE = 0.02;
let context;
let output;
let master;

export const isMuted = () => settings.get("muted") === "true";

export function setMuted(isMuted) {
  settings.set("muted", isMuted);
  wake();
  master.gain.value = Number(!isMuted);
}

export function wake() {
  if (!context) {
    context = new AudioContext({ latencyHint: "interactive" });
    // It touches only what would otherwise clip.
    output = new DynamicsCompressorNode(context, { threshold: -1, knee: 0, ratio: 20, attack: 0.001 });
    master = new GainNode(context, { gain: Number(!isMuted()) });
    output.connect(master).connect(context.destination);
  }
  if (context.state !== "running" && !document.hidden) context.resume();
}
for (const press of ["keydown", "pointerup"]) addEventListener(press, wake, true);
// Nothing updates a loop while frames have stopped.
document.addEventListener("visibilitychange", () => (document.hidden ? context?.suspend() : context?.resume()));

export function renderedClip(samples, sampleRate) {
  const buffer = new AudioBuffer({ length: Math.max(1, samples.length), sampleRate });
  buffer.copyToChannel(samples, 0);
  return { buffer, isGood: true };
}

export function decodedClip(bytes) {
  const clip = {};
  (context ?? new OfflineAudioContext(2, 1, 48000)).decodeAudioData(bytes.slice().buffer).then(
    (buffer) => Object.assign(clip, { buffer, isGood: true }),
    () => (clip.isGood = false),
  );
  return clip;
}

export function startVoice({ buffer }, loop, delay, fade, volume, pitch, pan) {
  if (context?.state !== "running") return undefined;
  const source = new AudioBufferSourceNode(context, { buffer, playbackRate: pitch, loop });
  // The panner makes a mono sound in the middle quieter by this much.
  const scale = buffer.numberOfChannels === 1 ? Math.SQRT2 : 1;
  const [loudness, fader] = [volume * scale, fade ? 0 : 1].map((gain) => new GainNode(context, { gain }));
  const panner = new StereoPannerNode(context, { pan });
  const glide = (parameter, value, seconds) => parameter.setTargetAtTime(value, context.currentTime, seconds / 4);
  source.connect(loudness).connect(fader).connect(panner).connect(output);
  if (fade) glide(fader.gain, 1, fade);
  source.start(context.currentTime + delay);
  return {
    steer(volume, pitch, pan) {
      glide(loudness.gain, volume * scale, GLIDE);
      glide(source.playbackRate, pitch, GLIDE);
      glide(panner.pan, pan, GLIDE);
    },
    stop(fade) {
      glide(fader.gain, 0, fade);
      source.stop(context.currentTime + 2 * fade);
    },
  };
}
