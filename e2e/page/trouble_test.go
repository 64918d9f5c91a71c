package page

import (
	"testing"

	bt "example.com/pathcast/internal/harness/browsertest"
)

func TestTrouble(t *testing.T) {
	t.Parallel()
	browser, server := bt.Launch(t), bt.Serve(t)
	stranger := func(t *testing.T) *user { return newUser(t, browser.For(t).NewProfile(), laptop) }

	t.Run("a slow download shows its progress", func(t *testing.T) {
		u := stranger(t)
		u.OnLoad(`{
			const released = new Promise(resolve => { window.release = resolve });
			const original = fetch;
			window.fetch = async (url) => {
				const response = await original(url);
				if (!String(url).includes(".wasm")) return response;
				const bytes = await response.bytes(), half = Math.ceil(bytes.length / 2);
				return new Response(new ReadableStream({ async start(stream) {
					stream.enqueue(bytes.slice(0, half));
					await released;
					stream.enqueue(bytes.slice(half));
					stream.close();
				} }), { headers: { "Content-Type": "application/wasm" } });
			};
		}`)
		u.Navigate(server.URL + "#slow")
		u.waitStatus("Loading… 50%")
		second := bt.EvalOn[string](u.Find("link", "Open a second tab"), "e => e.href")
		equal(t, "the second tab's link before the address has been read", second, server.URL+"#slow")
		u.push("Follow the example") // clicks wait for the peer
		u.push("Send the example")
		u.look("loading")
		u.Run("release()")
		u.list("Notifications").WaitItem("example-alert.xml")
	})

	t.Run("a damaged link", func(t *testing.T) {
		u := stranger(t)
		u.Navigate(server.URL + "#secret.")
		u.waitPageText("This link is damaged")
		u.waitStatus("Offline")
		u.look("bad-link")
	})

	t.Run("refused storage", func(t *testing.T) {
		u := stranger(t)
		u.OnLoad(`for (const name of ["localStorage", "sessionStorage"]) {
			Object.defineProperty(window, name, { get() { throw new DOMException("Access is denied", "SecurityError") } });
		}
		IDBFactory.prototype.open = () => { throw new DOMException("Access is denied", "SecurityError") };`)
		u.join(server.URL + "#storage")
		u.waitPageText("This browser refuses to store data")
		u.subscribe("/a")
		u.publish("a.xml", "<a/>", "delivered to 1")
		u.look("no-storage")
	})

	t.Run("a long absence leaves a gap", func(t *testing.T) {
		u := stranger(t).join(server.URL + "#gap")
		u.subscribe("/a")
		u.OnLoad(`{
			const Real = Date, later = 9 * 24 * 3600 * 1000;
			window.Date = class extends Real {
				constructor(...given) { super(...(given.length ? given : [Real.now() + later])) }
				static now() { return Real.now() + later }
			};
			window.WebSocket = class extends WebSocket {
				constructor(url) {
					super(url);
					const postdate = ({ data }) => new DataView(data).setBigUint64(data.byteLength - 8, BigInt(Date.now()));
					this.addEventListener("message", postdate, { once: true }); // the greeting ends in the server's time
				}
			};
		}`)
		u.Reload()
		u.list("Notifications").WaitItem("Gap", "closed for more than 7 days")
		u.look("gap")
	})

	t.Run("a newer protocol, and a publish that must wait", func(t *testing.T) {
		u := stranger(t)
		u.OnLoad(`window.WebSocket = class extends WebSocket {
			constructor(url) {
				super(url);
				this.addEventListener("message", ({ data }) => new Uint8Array(data)[1]++); // the greeting's version
			}
		}`)
		u.Navigate(server.URL + "#version")
		u.waitPageText("another version of Pathcast")
		u.Find("button", "Reload")

		const warnsOnLeaving = `!dispatchEvent(new Event("beforeunload", { cancelable: true }))`
		equal(t, "the warning with nothing pending", bt.Eval[bool](u.Tab, warnsOnLeaving), false)
		u.publish("waiting.xml", "<a/>", "pending until this tab has joined")
		equal(t, "the warning with a pending publish", bt.Eval[bool](u.Tab, warnsOnLeaving), true)
		u.look("version")
	})

	t.Run("no link can be opened", func(t *testing.T) {
		stranger(t).join(server.URL + "#blocked")
		u := stranger(t)
		u.OnLoad(`window.RTCPeerConnection = function () { throw new DOMException("WebRTC is turned off", "NotAllowedError") }`)
		u.Navigate(server.URL + "#blocked")
		u.waitPageText("No link to another member could be opened")
		u.look("no-link")
	})

	t.Run("the program crashes", func(t *testing.T) {
		u := stranger(t).join(server.URL + "#crash")
		u.Run(`import("./pathcast.js").then(async ({ join }) => {
			window.other = await join({ network: location.href, persist: false });
			window.codes = [];
			other.receive(() => {}).catch((error) => codes.push(error.code));
		})`)
		equal(t, "the error of the call that crashes it", bt.Eval[string](u.Tab, `import("./loader.js")
			.then(async ({ load, called }) => called((await load()).exports.text)) // with no argument
			.catch((error) => error.code)`), "stopped")
		u.waitPageText("Pathcast has stopped")
		u.waitStatus("Offline")
		u.Run(`other.subscribe("/a").catch((error) => codes.push(error.code))`)
		u.WaitFor(`codes.join() === "stopped,stopped"`) // the call that waited, and a later one
		equal(t, "the error of a call that does not wait", bt.Eval[string](u.Tab, `try { other.status() } catch (error) { error.code }`), "stopped")
	})

	t.Run("the server goes away", func(t *testing.T) {
		u := stranger(t).join(server.URL + "#outage")
		friend := stranger(t).join(server.URL + "#outage")
		u.waitStatus("1 other peer")
		server.Kill()
		u.waitPageText("The server is unreachable")
		u.subscribe("/a")
		u.publish("a.xml", "<a><title>Still here</title></a>", "delivered to 1")
		u.read("Still here") // which needs a Worker that was not started before
		u.look("no-server")
		friend.Close()
		u.waitStatus("Offline")
		u.publish("b.xml", "<a/>", "pending until this tab has joined")
		server.Restart()
		u.list("Published").WaitItem("b.xml", "delivered to 1")
		u.waitNotices("Nobody else is here yet.")
	})
}
