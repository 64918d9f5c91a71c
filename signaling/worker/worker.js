// The hub on Cloudflare: a Durable Object for each network holds the sockets and
// hands their events to Go. The page's files are served before this code is asked.
import { DurableObject } from "cloudflare:workers";
import hubModule from "./build/hub.wasm";
import "wasm_exec";

/** @type {ExportedHandler<Env>} */
export default {
  fetch(request, env) {
    const url = new URL(request.url);
    if (url.pathname === "/healthz") return new Response("ok\n");
    if (url.pathname !== "/signal") return new Response("not found\n", { status: 404 });
    const name = url.searchParams.get("network") ?? "";
    if (!/^[\w-]{1,64}$/.test(name)) {
      return new Response("the network must be 1 to 64 letters, digits, - and _\n", { status: 400 });
    }
    if (request.headers.get("Upgrade")?.toLowerCase() !== "websocket") {
      return new Response("expected a WebSocket\n", { status: 426 });
    }
    return env.NETWORKS.getByName(name).fetch(request);
  },
};

/**
 * An idle object hibernates: its sockets stay open and its memory is lost. The
 * next event makes a new one, which rebuilds the hub from the sockets' attachments.
 * It sets no alarm, and Cloudflare answers what idle members ask, so it can sleep for good.
 * @extends {DurableObject<Env>}
 */
export class Network extends DurableObject {
  /** @type {Hub | undefined} */
  #running;

  /** @param {string} network */
  #start(network) {
    const go = new Go();
    go.run(new WebAssembly.Instance(hubModule, go.importObject));
    const hub = newHub(network, this.env, this.ctx);
    if (hub instanceof Error) throw hub;
    console.log(JSON.stringify({ message: "hub started", restored: hub.restored }));
    return hub;
  }

  /** @param {WebSocket} socket */
  #hubOf(socket) {
    this.#running ??= this.#start(this.ctx.getTags(socket)[0] ?? "");
    return this.#running;
  }

  /** @override @param {Request} request */
  fetch(request) {
    const network = new URL(request.url).searchParams.get("network") ?? "";
    this.#running ??= this.#start(network);
    const { 0: client, 1: socket } = new WebSocketPair();
    this.ctx.acceptWebSocket(socket, [network]);
    this.#running.open(socket, request.headers.get("CF-Connecting-IP") ?? "");
    return new Response(null, { status: 101, webSocket: client });
  }

  /** @override @param {WebSocket} socket @param {string | ArrayBuffer} message */
  webSocketMessage(socket, message) {
    const frame = typeof message === "string" ? new TextEncoder().encode(message) : new Uint8Array(message);
    this.#hubOf(socket).receive(socket, frame);
  }

  /** @override @param {WebSocket} socket */
  webSocketClose(socket) {
    socket.serializeAttachment(null);
    this.#hubOf(socket).closed(socket);
    socket.close(1000);
  }

  /** @override @param {WebSocket} socket */
  webSocketError(socket) {
    this.webSocketClose(socket);
  }
}
