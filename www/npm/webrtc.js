// As much of a browser's WebRTC as peer/internal/link uses, on libdatachannel. That library's own
// imitation offers as soon as it has a channel, which the end that is to answer must not.

import { PeerConnection } from "node-datachannel";

/** @type {(target: EventTarget, type: string, fields?: object) => void} */
const raise = (target, type, fields = {}) => void target.dispatchEvent(Object.assign(new Event(type), fields));

/** @param {{urls: string, username: string, credential: string}} server */
function addressOf({ urls, username, credential }) {
  const [, scheme, rest] = /^(\w+):(.*)/.exec(urls) ?? [];
  return username ? `${scheme}:${encodeURIComponent(username)}:${encodeURIComponent(credential)}@${rest}` : urls;
}

export class RTCPeerConnection extends EventTarget {
  connectionState = "new";
  /** @type {{sdp: string} | null} */
  localDescription = null;
  #native;
  #answering = false;
  /** @type {DataChannel | undefined} */
  #channel;

  /** @param {{iceServers: {urls: string, username: string, credential: string}[]}} config */
  constructor({ iceServers }) {
    super();
    this.#native = new PeerConnection("", { iceServers: iceServers.map(addressOf), disableAutoNegotiation: true });
    this.#native.onLocalCandidate((line) =>
      raise(this, "icecandidate", { candidate: { candidate: line.replace(/^a=/, "") } }),
    );
    this.#native.onGatheringStateChange(
      (state) => state === "complete" && raise(this, "icecandidate", { candidate: null }),
    );
    this.#native.onStateChange((state) => {
      this.connectionState = state;
      raise(this, "connectionstatechange");
    });
  }

  /**
   * @param {string} label
   * @param {{negotiated: boolean, id: number}} options
   */
  createDataChannel(label, options) {
    this.#channel = new DataChannel(this.#native.createDataChannel(label, options));
    return this.#channel;
  }

  async setLocalDescription() {
    this.#native.setLocalDescription(this.#answering ? "answer" : "offer");
    this.localDescription = this.#native.localDescription();
  }

  /** @param {{type: "offer" | "answer", sdp: string}} description */
  async setRemoteDescription({ type, sdp }) {
    this.#answering = type === "offer";
    this.#native.setRemoteDescription(sdp, type);
  }

  close() {
    this.#channel?.close();
    this.#native.close();
  }
}

class DataChannel extends EventTarget {
  #native;

  /** @param {import("node-datachannel").DataChannel} native */
  constructor(native) {
    super();
    this.#native = native;
    native.onOpen(() => raise(this, "open"));
    native.onClosed(() => raise(this, "close"));
    native.onBufferedAmountLow(() => raise(this, "bufferedamountlow"));
    native.onMessage((data) => raise(this, "message", { data }));
  }

  get bufferedAmount() {
    return this.#native.bufferedAmount();
  }

  /** @param {number} bytes */
  set bufferedAmountLowThreshold(bytes) {
    this.#native.setBufferedAmountLowThreshold(bytes);
  }

  /** @param {Uint8Array} message */
  send(message) {
    this.#native.sendMessageBinary(Buffer.from(message.buffer, message.byteOffset, message.length));
  }

  close() {
    this.#native.close();
  }
}
