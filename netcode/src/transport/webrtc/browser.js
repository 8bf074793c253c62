// A connection and a WebSocket that are polled. Their other halves are in `browser.rs`.

const MOST_CANDIDATES = 64;

// One WebRTC connection. Whatever goes wrong ends it, as in a browser that has WebRTC turned off.
export class Peer {
  ended = false;
  #connection;
  #channels = [];
  #received = [[], []];
  #descriptions = [];
  #candidates = [];
  #generation = 0;
  #timer = setInterval(() => this.#keepChecking(), 3000);
  #wasDisconnected = false;

  constructor(ice, offer) {
    const { urls, username, credential } = JSON.parse(ice);
    this.#attempt(async () => {
      const iceServers = urls.length > 0 ? [{ urls, username: username ?? "", credential: credential ?? "" }] : [];
      const connection = (this.#connection = new RTCPeerConnection({ iceServers }));
      connection.onicecandidate = ({ candidate }) => candidate?.candidate && this.#descriptions.push(["candidate", JSON.stringify(candidate)]);
      this.#channels = this.#received.map((queue, id) => {
        const channel = connection.createDataChannel("", { negotiated: true, id, ordered: false, maxRetransmits: 0 });
        channel.binaryType = "arraybuffer";
        channel.onmessage = ({ data }) => data instanceof ArrayBuffer && queue.push(new Uint8Array(data));
        channel.onclose = () => (this.ended = true);
        return channel;
      });
      if (offer !== undefined) await connection.setRemoteDescription({ type: "offer", sdp: offer });
      await connection.setLocalDescription();
      this.#descriptions.unshift([connection.localDescription.type, connection.localDescription.sdp]);
    });
  }

  #attempt(work) {
    work().catch(() => (this.ended = true));
  }

  get open() {
    return !this.ended && this.#channels.every((channel) => channel.readyState === "open");
  }

  answer(sdp) {
    this.#attempt(async () => this.#connection.setRemoteDescription({ type: "answer", sdp }));
  }

  candidate(json) {
    if (this.#candidates.length === MOST_CANDIDATES) return;
    this.#candidates.push(json);
    this.#add(json, (line) => line);
  }

  async #add(json, edit) {
    try {
      // The one media section is the first, whatever name the other end has for it.
      await this.#connection.addIceCandidate({ candidate: edit(JSON.parse(json).candidate), sdpMLineIndex: 0 });
    } catch {
      // The others may do.
    }
  }

  // Chromium stops checking a path after 15 s of silence, and would not see a longer blackout end. It checks a
  // candidate afresh if that comes again with a higher generation, and with no ufrag to tell the true one by.
  #keepChecking() {
    const isDisconnected = ["disconnected", "failed"].includes(this.#connection?.iceConnectionState);
    if (isDisconnected && this.#wasDisconnected) {
      const renew = (line) => `${line.replace(/ (generation|ufrag) \S+/g, "")} generation ${this.#generation}`;
      this.#generation += 1;
      this.#candidates.forEach((json) => this.#add(json, renew));
    }
    this.#wasDisconnected = isDisconnected;
  }

  nextDescription() {
    return this.#descriptions.shift();
  }

  send(id, bytes) {
    try {
      this.#channels[id].send(bytes);
    } catch {
      // It has closed, or its queue is full: the packet is lost.
    }
  }

  receive(id) {
    return this.#received[id].shift();
  }

  close() {
    clearInterval(this.#timer);
    this.#connection?.close();
  }
}

// A WebSocket that is polled.
export class Line {
  ended;
  #socket;
  #received = [];

  constructor(url, greeting) {
    try {
      this.#socket = new WebSocket(url);
    } catch (error) {
      this.ended = error.message;
      return;
    }
    let cause = "the browser could not open a WebSocket to it";
    this.#socket.onopen = () => {
      cause = "it hung up";
      this.#socket.send(greeting);
    };
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onmessage = ({ data }) => this.#received.push(typeof data === "string" ? new TextEncoder().encode(data) : new Uint8Array(data));
    this.#socket.onclose = () => (this.ended = cause);
  }

  send(bytes) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(bytes);
  }

  receive() {
    return this.#received.shift();
  }

  close() {
    this.#socket?.close();
  }
}

export function fetchBytes(url, done) {
  const read = async (answer) => (answer.ok ? new Uint8Array(await answer.arrayBuffer()) : undefined);
  fetch(url).then(read).then(done, () => done(undefined));
}
