// Checks of pathcast.js, which module_test.go runs in a page of another origin.
// Each has a private network of its own.

function same(got, want) {
  if (JSON.stringify(got) !== JSON.stringify(want)) {
    throw new Error(`got ${JSON.stringify(got)?.slice(0, 300)}, want ${JSON.stringify(want).slice(0, 300)}`);
  }
}

const failure = (promise) => promise.then(() => ({ code: "no failure" }), (error) => error);

/** A handler, and a way to wait for its first notifications. */
function collector() {
  const got = [];
  let wake = () => {};
  const handler = (notification) => {
    got.push(notification);
    wake();
  };
  handler.take = async (count) => {
    while (got.length < count) await new Promise((resolve) => (wake = resolve));
    return got;
  };
  return handler;
}

window.checks = {
  async "objects go as JSON, and come as data"(join) {
    const [reader, writer] = [await join(), await join()];
    const handler = collector();
    await reader.subscribe("//order[who = $who] | /xml", handler, { variables: { who: "O'Brien" } });
    const order = { order: { who: "O'Brien", lines: [1, [2]], note: null } };
    await writer.publish({ order: { who: "Ann" } });
    await writer.publish(order);
    await writer.publish("<xml/>");
    const [json, xml] = await handler.take(2);
    same([json.name, json.data, json.document, xml.data], ["document.json", order, JSON.stringify(order), undefined]);
    same((await failure(writer.publish({ big: 1n }))).code, "bad-argument");
    same((await failure(writer.publish(new Map()))).code, "bad-argument");
    same((await failure(writer.publish('{"a": }'))).code, "bad-document");
  },

  async "a subscription can end with a signal, or with its page"(join) {
    const [stored, writer] = [{ persist: true, profile: "rooms" }, await join()];
    const first = await join(stored);
    const queries = (network) => network.subscriptions().map(({ xpath }) => xpath);
    const stop = new AbortController();
    await first.subscribe("/kept");
    await first.subscribe("/kept", () => {}, { signal: stop.signal });
    await first.subscribe("/signalled", () => {}, { signal: stop.signal });
    await first.subscribe("/room", () => {}, { persist: false });
    const early = failure(first.subscribe("/early", () => {}, { signal: stop.signal }));
    stop.abort();
    same((await early).name, "AbortError");
    while (queries(first).length > 2) await new Promise((go) => first.addEventListener("subscriptions", go, { once: true }));
    same(queries(first), ["/kept", "/room"]);
    await first.leave();
    same([(await writer.publish("<room/>")).matched, (await writer.publish("<kept/>")).matched], [0, 1]);
    same(queries(await join(stored)), ["/kept"]);
  },

  async "every form of document arrives in order"(join) {
    const [reader, writer] = [await join(), await join()];
    const handler = collector();
    await reader.subscribe("/n", handler);
    const bytes = new TextEncoder().encode("..<n>bytes</n>..").subarray(2, -2);
    const latin1 = '<?xml version="1.0" encoding="ISO-8859-1"?>';
    const receipts = Promise.all([
      writer.publish(new File([latin1, "<n>", new Uint8Array([0xe9]), "</n>"], "file.xml")),
      writer.publish("<n>string</n>", { name: "string.xml", mode: "iterative" }),
      writer.publish(bytes),
      writer.publish(`${latin1}<n>€</n>`),
    ]);
    bytes.fill(0); // the call has taken its copy
    const [{ id, name, matched, delivered, stored, alone }] = await receipts;
    same([name, matched, delivered, stored, alone], ["file.xml", 1, 1, 0, false]);
    const got = await handler.take(4);
    same(got.map((n) => n.name), ["file.xml", "string.xml", "document.xml", "document.xml"]);
    same(got.map((n) => n.document.match(/<n>(.*)<\/n>/)[1]), ["é", "string", "bytes", "€"]);
    same([got[0].id, got[0].from, got[0].matched, got[0].bytes.at(-5)], [id, writer.status().id, ["/n"], 0xe9]);
    same(Math.abs(Date.parse(got[0].published) - Date.now()) < 600_000, true);
    const { state, links, messagesSent, bytesReceived, records } = reader.status();
    same([state, links, messagesSent > 0, bytesReceived > 0, records > 0], ["connected", 1, true, true, true]);
  },

  async "history is searched and withdrawn by any tab of its author"(join) {
    const stored = { persist: true, profile: "history" };
    const [first, second, reader] = [await join(stored), await join(stored), await join()];
    const names = async (...args) => (await Array.fromAsync(reader.search(...args))).map((n) => `${n.name} ${n.state}`);
    const old = await first.publish("<a><title>Old</title></a>", { name: "old", key: "k", meta: { source: "Here" } });
    await first.publish("<b/>", { name: "past", expires: new Date(1) });
    await first.publish("<b/>", { name: "unkept", keep: 0 });
    const handler = collector();
    await reader.subscribe("/a[meta('source') = 'Here']", handler, { since: "1h" });
    const [got] = await handler.take(1);
    same([got.title, got.meta, got.key, got.author], ["Old", { source: "Here" }, "k", second.status().author]);

    const next = await second.publish("<c/>", { name: "new", key: "k", expires: Date.now() + 3_600_000 });
    same((await handler.take(2))[1].replaces, [old.id]);
    same((await reader.entries()).map((n) => n.state), ["replaced", "current"]);
    same(await names(), ["new current"]);
    same(await names(["/a", "/b"], { all: true, since: 60_000 }), ["past expired", "old replaced"]);
    same((await reader.catalogue()).kinds.map((kind) => kind.root), ["c", "b", "a"]);
    same((await failure(names("/a["))).code, "bad-query");
    same((await failure(names("/a", { since: "soon" }))).code, "bad-argument");
    same((await failure(names("/a", { signal: AbortSignal.abort() }))).name, "AbortError");
    for await (const hit of reader.search([], { all: true })) if (hit.document) break;

    same((await failure(reader.withdraw(next.id))).code, "not-yours");
    await first.withdraw(next.id);
    same((await handler.take(3))[2].state, "withdrawn");
    same(await names("/c", { all: true }), []);
  },

  async "a large document goes through a Worker"(join) {
    const network = await join();
    const handler = collector();
    await network.subscribe("/big[line = 'last']", handler);
    const text = `<big>${"<line>some text</line>".repeat(100_000)}<line>last</line></big>`;
    await network.publish(text);
    same((await handler.take(1))[0].document === text, true);
    same(window.workers > 0, true);
  },

  async "failures have codes and places"(join) {
    const network = await join();
    const { code, line, column } = await failure(network.publish("<a>\n<b></a>"));
    same([code, line, column], ["bad-document", 2, 4]);
    const query = await failure(network.subscribe("/a[b:c]", () => {}));
    same([query instanceof Error, query.code, query.column], [true, "bad-query", 4]);
    same((await failure(network.publish(new Uint8Array(2 ** 24 + 1)))).code, "limit");
    same((await failure(network.publish(42))).code, "bad-argument");
    same((await failure(network.subscribe("/a", "handler"))).code, "bad-argument");
    same((await failure(network.load(99))).code, "not-found");
    same((await network.publish("<a/>")).matched, 0);
    same((await failure(join({ network: "ftp://127.0.0.1/" }))).code, "bad-link");
    same((await failure(join({ network: location.origin, timeout: 1000 }))).code, "unreachable");
    await network.leave();
    same(network.status().state, "offline");
    same((await failure(network.publish("<a/>"))).code, "left");
  },

  async "a link may stand in place of the options"(join, pathcast, link) {
    const resident = await join();
    await resident.subscribe("/a");
    const unstored = { persist: false };
    for (const [call, ...args] of [
      [pathcast.join, link],
      [pathcast.open, new URL(link), unstored],
      [pathcast.join, `${link}&xpath=%2Fb&name=Shared+with+you`, unstored],
    ]) {
      const network = await call(...args);
      same([(await network.publish("<a/>")).delivered, network.subscriptions()], [1, []]);
      await network.leave();
    }
    // This page is no server, and a Location must not pass for options that name none.
    same((await failure(pathcast.join(location, { ...unstored, timeout: 500 }))).code, "unreachable");
  },

  async "a wrong argument is refused by every call"(join, pathcast, link) {
    const network = await join();
    const subscription = await network.subscribe("/a");
    const handler = () => {};
    const accepted = [];
    const refuses = async (code, owner, method, ...calls) => {
      for (const args of calls) {
        const error = await failure((async () => owner[method](...args))());
        if (error.code !== code) accepted.push(`${method}(${JSON.stringify(args)}): ${error.code}`);
        if (error.message?.includes("hush")) accepted.push(`${method} gave the secret away: ${error.message}`);
      }
    };
    const wrong = (...args) => refuses("bad-argument", ...args);
    const secret = `${link}hush`;
    for (const method of ["join", "open"]) {
      await wrong(pathcast, method, [null], [undefined], [3], [[secret]], [Promise.resolve(secret)], [new Map()], [handler]);
      await wrong(pathcast, method, [{ netwrok: secret }], [{ network: undefined }], [{ network: null }], [{ network: {} }]);
      await wrong(pathcast, method, [secret, { network: secret }], [{}, secret], [secret, secret], [secret, null]);
      await wrong(pathcast, method, [{ persist: "false" }], [{ profile: 1 }], [{ identity: null }], [{ onProgress: 1 }]);
      await wrong(pathcast, method, [{ persist: false, identity: "0".repeat(32) }], [{ timeout: "1" }], [{ timeout: NaN }]);
      await refuses("bad-link", pathcast, method, [""], [{ network: "" }], ["hush"], [`${link.split("#")[0]}#`], [`${link}&hush`]);
    }
    await wrong(pathcast, "open", [{ timeout: 1 }]);
    await wrong(network, "subscribe", [], ["/a", { label: "x" }], ["/a", handler, "label"], ["/a", handler, { name: "x" }]);
    await wrong(network, "subscribe", ["/a", null, { label: 1 }], ["/a", null, { namespaces: new Map() }]);
    await wrong(network, "subscribe", ["/a", null, { namespaces: { p: undefined } }]);
    await wrong(network, "receive", [], ["/a"]);
    await wrong(network, "publish", [], [new Map()], ["<a/>", "a.xml"], ["<a/>", { nmae: "a" }], ["<a/>", { name: 1 }]);
    await wrong(network, "publish", ["<a/>", { mode: "fast" }], ["<a/>", { onProgress: true }]);
    await wrong(network, "entries", ["1"], [-1], [null]);
    await wrong(network, "load", [], ["1"], [1.5], [{ index: 1 }]);
    await wrong(network, "markRead", [], [3], ["12"], [["1"]], [[1], "no"]);
    await wrong(network, "delete", [], [3], [[{ index: 1 }]], [new Array(1)]);
    await wrong(network, "addEventListener", ["gap"], ["gap", "handler"], [handler]);
    await wrong(subscription, "rename", [], [null]);
    same(accepted, []);
  },

  async "a notification waits for its handler"(join) {
    const stored = { persist: true, profile: "waiting" };
    const first = await join(stored);
    await first.subscribe("/c:n", undefined, { namespaces: { c: "urn:c" }, label: "mine" });
    await first.publish('<n xmlns="urn:c"/>', { name: "early.xml" });
    await first.leave();

    const apart = await join({ persist: true, profile: "another" });
    same(apart.subscriptions(), []);
    const again = await join(stored);
    same(again.status().id, first.status().id);
    same(again.subscriptions().map(({ xpath, label }) => [xpath, label]), [["/c:n", "mine"]]);
    same((await again.inbox()).map((n) => [n.name, n.document]), [["early.xml", '<n xmlns="urn:c"/>']]);

    const offers = collector();
    let failed = false;
    const handler = async (notification) => {
      offers(notification);
      if (failed) return;
      failed = true;
      throw new Error("failing on purpose");
    };
    const subscription = await again.subscribe("/c:n", handler, { namespaces: { c: "urn:c" } });
    same((await offers.take(2)).map((n) => n.name), ["early.xml", "early.xml"]);
    same(again.subscriptions().length, 1);
    await subscription.cancel();
    await subscription.cancel();
    same((await again.publish('<n xmlns="urn:c"/>')).matched, 0);
  },

  async "variables are values and tell subscriptions apart"(join) {
    const network = await join();
    const query = "/order[who = $who and total = $total and $open]";
    const [his, hers] = [collector(), collector()];
    const variables = { who: `O'Brien "Jr"`, total: 120, open: true };
    const subscription = await network.subscribe(query, his, { variables: { ...variables, unused: "" } });
    await network.subscribe(query, hers, { variables: { ...variables, who: "Ann" } });
    same(Object.entries(subscription.variables).sort(), Object.entries(variables).sort());
    for (const who of ["Ann", variables.who]) {
      await network.publish(`<order><who>${who}</who><total>120.0</total></order>`, { name: who });
    }
    same([(await his.take(1))[0].name, (await hers.take(1))[0].name], [variables.who, "Ann"]);
    same((await Array.fromAsync(network.search(query, { variables }))).map((hit) => hit.name), [variables.who]);
    const codeOf = (variables) => network.subscribe(query, null, { variables }).catch((error) => error.code);
    same([await codeOf({}), await codeOf({ who: null })], ["bad-query", "bad-argument"]);
  },

  async "a retired subscription loses nothing"(join, pathcast, link) {
    const stored = { persist: true, profile: "retiring" };
    const [writer, first] = [await join({ persist: true, profile: "writing" }), await join(stored)];
    await first.subscribe("/old");
    await first.leave();
    same((await writer.publish("<old/>", { name: "mail.xml" })).stored, 1);

    // Both calls come before the peer has joined, and so before the mail.
    const again = await pathcast.open(link, stored);
    const retiring = again.subscriptions()[0].retire();
    const handler = collector();
    again.receive(handler);
    await retiring;
    same((await handler.take(1)).map((n) => [n.name, n.matched]), [["mail.xml", ["/old"]]]);
    same([again.subscriptions(), (await writer.publish("<old/>")).matched], [[], 0]);
    await again.leave();
  },

  async "status is an event"(join) {
    const network = await join();
    const joined = new Promise((resolve) => {
      network.addEventListener("status", ({ detail }) => detail.links === 1 && resolve());
    });
    await join();
    await joined;
  },
};

window.workers = 0;
window.Worker = class extends Worker {
  constructor(...args) {
    super(...args);
    this.addEventListener("message", () => window.workers++);
  }
};

window.run = async (server, name) => {
  const pathcast = await import(`${server}pathcast.js`);
  const link = `${server}#${name.replace(/\W/g, "-")}`;
  const joined = [];
  const join = async (options) => {
    const network = await pathcast.join({ network: link, persist: false, ...options });
    joined.push(network);
    return network;
  };
  try {
    await checks[name](join, pathcast, link);
  } finally {
    await Promise.all(joined.map((network) => network.leave()));
  }
};
undefined;
