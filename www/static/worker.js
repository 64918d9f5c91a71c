// Runs the Go program in a Worker. The server puts this script into runtime.js,
// behind Go's own. loader.js starts it from a blob, and sends one message that says what to serve.

self.onmessage = async (event) => {
  /** @type {{module: WebAssembly.Module, role: "jobs" | "inspector", port: MessagePort}} */
  const { module, role, port } = event.data;
  const scope = /** @type {any} */ (self);
  try {
    const go = new scope.Go();
    const instance = await WebAssembly.instantiate(module, go.importObject);
    scope.pathcastHost = { exports: {} };
    go.run(instance).then(() => reportError(new Error("the program has stopped")));
    const { serveJobs, inspector } = scope.pathcastHost.exports;
    if (role === "jobs") serveJobs(port);
    else {
      port.onmessage = ({ data: { method, args } }) => {
        const result = inspector[method](...args);
        port.postMessage(result instanceof Error ? { error: { ...result, message: result.message } } : { result });
      };
    }
    self.postMessage("ready");
  } catch (error) {
    reportError(error); // a rejection would not reach the Worker's owner
  }
};
