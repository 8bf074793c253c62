// The parts of the browser transport that need to be JavaScript.

const Native = globalThis.RTCPeerConnection;
const GATHER_MS = 3000;

export const hasWebRtc = () => Native !== undefined;

// Contains one matchbox connection. matchbox panics when the browser rejects what another peer sent, which a page
// does not survive; it never closes a connection; and it waits for every STUN server, however dead. So, for as long
// as its loop is being polled, the connection that it would make is swapped for one without those faults.
export class Guard {
  failed = false;
  #connection;
  #channels = [];

  enter() {
    if (this.#connection) return;
    const guard = this;
    globalThis.RTCPeerConnection = function (config) {
      return guard.#connect(config);
    };
  }

  leave() {
    if (globalThis.RTCPeerConnection !== Native) globalThis.RTCPeerConnection = Native;
  }

  close() {
    if (!this.#connection) return;
    for (const channel of this.#channels) channel.onopen = channel.onmessage = channel.onerror = channel.onclose = null;
    this.#connection.onicecandidate = this.#connection.onicegatheringstatechange = null;
    this.#connection.close();
  }

  #connect(config) {
    let connection;
    try {
      connection = new Native(config);
    } catch (error) {
      console.warn("ignoring the server's STUN and TURN settings:", error);
      connection = new Native();
    }
    const wrap = (name, after) => {
      connection[name] = (...args) => after(Native.prototype[name].apply(connection, args));
    };
    const giveUp = () => new Promise(() => (this.failed = true));
    for (const name of ["createOffer", "createAnswer", "setLocalDescription", "setRemoteDescription"]) {
      wrap(name, (promise) => promise.catch(giveUp));
    }
    wrap("addIceCandidate", (promise) => promise.catch(() => {}));
    wrap("createDataChannel", (channel) => (this.#channels.push(channel), channel));
    connection.addEventListener("connectionstatechange", () => (this.failed ||= connection.connectionState === "failed"));
    setTimeout(() => {
      if (connection.iceGatheringState === "complete") return;
      Object.defineProperty(connection, "iceGatheringState", { value: "complete" });
      connection.dispatchEvent(new Event("icegatheringstatechange"));
    }, GATHER_MS);
    return (this.#connection = connection);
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
