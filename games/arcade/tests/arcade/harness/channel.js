// A bare, reliable data channel, to measure against. The receiver answers the last message.
connection = new RTCPeerConnection({ iceServers: [{ urls: "stun:10.77.0.1:8080" }] });
channel = connection.createDataChannel("", { negotiated: true, id: 0 });
channel.onmessage = ({ data }) => data === "end" && channel.send("ended");
const next = (target, name) => new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));
const opened = next(channel, "open");

async function describe(offer) {
  if (offer) await connection.setRemoteDescription(offer);
  await connection.setLocalDescription();
  while (connection.iceGatheringState !== "complete") await next(connection, "icegatheringstatechange");
  return connection.localDescription.toJSON();
}

async function send(bytes) {
  await opened;
  const began = performance.now();
  for (let sent = 0; sent < bytes; sent += 16384) channel.send(new Uint8Array(16384));
  channel.send("end");
  await next(channel, "message");
  return performance.now() - began;
}
