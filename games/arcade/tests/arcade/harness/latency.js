// For each key, the milliseconds until the next packet and until the end of the frame that sends it.
{
  window.latencies = [];
  let pressed, sent;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  const send = RTCDataChannel.prototype.send;
  RTCDataChannel.prototype.send = function (bytes) {
    sent ??= pressed && performance.now();
    send.call(this, bytes);
  };
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (frame) =>
    request((time) => {
      frame(time);
      if (!sent) return;
      latencies.push([sent - pressed, performance.now() - pressed]);
      pressed = sent = undefined;
    });
}
