package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/shareddata"
)

// newProject is a copy of the example app outside the checkout, with the package installed from its tarball.
// Tests have no network, so the packages that it and the app depend on are linked from the checkout.
func newProject(t *testing.T) *installation {
	netns.Require(t)
	hostProgram(t, "npm")
	in := &installation{t: t, home: t.TempDir(), env: append(os.Environ(), "CHECKOUT="+shareddata.Checkout(t))}
	in.shell(`cp "$CHECKOUT"/examples/orders/* . && "$CHECKOUT"/scripts/pack-npm v0.7.3 tarball
		npm pkg delete devDependencies
		npm install --offline --omit=optional --no-audit ./tarball/*.tgz
		for name in vite webpack classic-level node-datachannel ws; do ln -s "$CHECKOUT/node_modules/$name" node_modules/; done`)
	return in
}

func (in *installation) start(t *testing.T, args ...string) *browsertest.Process {
	cmd := exec.Command("node", args...)
	cmd.Dir = in.home
	return browsertest.StartCommand(t, cmd)
}

func (in *installation) serveFolder(name string) string {
	site := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(in.home, name))))
	in.t.Cleanup(site.Close)
	return site.URL + "/"
}

func publishJSON(t *testing.T, link, document string) (receipt struct{ Delivered, Stored int }) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "order.json")
	if err := os.WriteFile(path, []byte(document), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(browsertest.Run(t, "publish", "--json", "--network", link, path)), &receipt); err != nil {
		t.Fatal(err)
	}
	return receipt
}

const withWebpack = `import webpack from "webpack";
webpack({ mode: "production", entry: "./main.js", output: { path: process.cwd() + "/packed" } }, (error, stats) => {
  if (error || stats.hasErrors()) throw error ?? new Error(stats.toString("errors-only"));
});`

func TestThePackageJustImports(t *testing.T) {
	t.Parallel()
	in, server, browser := newProject(t), browsertest.Serve(t), browsertest.Launch(t)
	for name, serve := range map[string]func() string{
		"Vite in development": func() string {
			address := browsertest.FreeAddress(t, "127.0.0.1")
			in.start(t, "node_modules/vite/bin/vite.js", "--host", "127.0.0.1", "--port", strings.Split(address, ":")[1]).WaitText("ready in")
			return "http://" + address + "/"
		},
		"a build by Vite": func() string {
			in.want("node node_modules/vite/bin/vite.js build && ls dist/assets && ! grep -rl datachannel dist --include='*.js'", ".wasm")
			return in.serveFolder("dist")
		},
		"webpack": func() string {
			in.shell("node --input-type=module -e '" + withWebpack + "' && cp index.html packed")
			return in.serveFolder("packed")
		},
	} {
		page := serve()
		t.Run(name, func(t *testing.T) {
			link := server.URL + "#" + strings.ReplaceAll(name, " ", "-")
			terminal := browsertest.Start(t, "subscribe", "--network", link, "--text", "{who} owes {total}", "//order")
			terminal.WaitText("subscribed\n")
			tab := browser.For(t).Open(page + "?network=" + url.QueryEscape(link))
			tab.Find("status", "").WaitText("Listening")
			tab.Find("textbox", "Who").Fill("O'Brien")
			tab.Find("spinbutton", "Total").Fill("7")
			tab.Find("button", "Order").Click()
			terminal.WaitText("O'Brien owes 7\n")
			// A large one is read in a Worker.
			publishJSON(t, link, fmt.Sprintf(`{"order": {"who": "Ann", "total": 120, "note": "%0600000d"}}`, 0))
			tab.Find("list", "Large orders").WaitItem("Ann: 120")
			if got := browsertest.Eval[string](tab, `typeof process + typeof Go + document.querySelectorAll("li").length`); got != "undefinedundefined1" {
				t.Errorf("the page has globals, or other orders: %s", got)
			}
		})
	}

	t.Run("Node.js", func(t *testing.T) {
		in.want(`node --input-type=module -e 'const before = Object.keys(globalThis).length;
			await import("pathcast"); console.log("new globals:", Object.keys(globalThis).length - before)'`, "new globals: 0")
		link := server.URL + "#node"
		terminal := browsertest.Start(t, "subscribe", "--network", link, "--data", t.TempDir(), "--text", "{.}", "//thanks")
		terminal.WaitText("subscribed\n")
		run := func() *browsertest.Process {
			member := in.start(t, "--input-type=module", "-e", `import { join, recipe } from "pathcast";
				const network = await join(process.argv[1], { data: "member" });
				console.log(await join(process.argv[1], { data: "member" }).catch(({ code }) => code), (await recipe("county", "San Diego, CA")).length > 0);
				const { order } = await new Promise((take) => network.subscribe("//order", ({ data }) => take(data)).then(() => console.log("subscribed")));
				await network.publish({ thanks: order.who });
				await network.leave();
				console.log("timers:", process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length);`, link)
			member.WaitText("in-use true\n")
			return member
		}
		first := run()
		first.WaitText("subscribed\n")
		if receipt := publishJSON(t, link, fmt.Sprintf(`{"order": {"who": "Ann", "note": "%s"}}`, randomText(1<<20))); receipt.Delivered != 1 || first.Wait() != 0 {
			t.Errorf("the receipt is %+v", receipt)
		}
		terminal.WaitText("Ann\n")
		first.WaitText("timers: 0\n")
		if receipt := publishJSON(t, link, `{"order": {"who": "Bo"}}`); receipt.Stored != 1 || run().Wait() != 0 {
			t.Errorf("the receipt is %+v", receipt)
		}
		terminal.WaitText("Ann\nBo\n")
	})
}

func randomText(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(rand.Text())
	}
	return text.String()
}
