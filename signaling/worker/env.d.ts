interface Env {
  NETWORKS: DurableObjectNamespace;
  ICE_SERVERS?: string;
  MAX_MEMBERS?: string | number;
  MAX_PER_ADDRESS?: string | number;
}

/** What main.go offers. */
interface Hub {
  restored: number;
  open(socket: WebSocket, address: string): void;
  receive(socket: WebSocket, frame: Uint8Array): void;
  closed(socket: WebSocket): void;
}
declare function newHub(network: string, env: Env, state: DurableObjectState): Hub | Error;

declare var Go: new () => { importObject: WebAssembly.Imports; run(instance: WebAssembly.Instance): Promise<void> };
declare module "wasm_exec";
declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}
