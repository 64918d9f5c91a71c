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
 * @extends {DurableObject<Env>}
 */
export class Network extends DurableObject {
  /** @type {Hub | undefined} */
  #running;

  /** @param {string} [network] given by a new connection, which may be the only one */
  #hub(network) {
    if (this.#running) return this.#running;
    const sockets = this.ctx.getWebSockets();
    const name = network ?? (sockets[0] && this.ctx.getTags(sockets[0])[0]) ?? "";
    const go = new Go();
    go.run(new WebAssembly.Instance(hubModule, go.importObject));
    const hub = newHub(name, this.env, sockets);
    if (hub instanceof Error) throw hub;
    console.log(JSON.stringify({ message: "hub started", restored: hub.connections() }));
    this.#running = hub;
    return hub;
  }

  /** @override @param {Request} request */
  async fetch(request) {
    const network = new URL(request.url).searchParams.get("network") ?? "";
    const hub = this.#hub(network);
    const { 0: client, 1: socket } = new WebSocketPair();
    this.ctx.acceptWebSocket(socket, [network]);
    hub.open(socket, request.headers.get("CF-Connecting-IP") ?? "");
    if ((await this.ctx.storage.getAlarm()) === null) await this.ctx.storage.setAlarm(Date.now() + hub.tickMs);
    return new Response(null, { status: 101, webSocket: client });
  }

  /** @override @param {WebSocket} socket @param {string | ArrayBuffer} message */
  webSocketMessage(socket, message) {
    this.#hub().receive(socket, typeof message === "string" ? new Uint8Array() : new Uint8Array(message));
  }

  /** @override @param {WebSocket} socket */
  webSocketClose(socket) {
    this.#running?.closed(socket);
    socket.serializeAttachment(null);
    socket.close(1000);
  }

  /** @override @param {WebSocket} socket */
  webSocketError(socket) {
    this.webSocketClose(socket);
  }

  /** @override */
  async alarm() {
    if (this.ctx.getWebSockets().length === 0) return;
    const hub = this.#hub();
    hub.tick();
    if (hub.connections() > 0) await this.ctx.storage.setAlarm(Date.now() + hub.tickMs);
  }
}
