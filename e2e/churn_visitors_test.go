package e2e

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/runtime"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/peer"
)

// gaugeScript counts the page's connections, and finds its WebAssembly memory.
const gaugeScript = `
globalThis.connections = 0;
globalThis.RTCPeerConnection = new Proxy(RTCPeerConnection, {
	construct(target, args) {
		const connection = new target(...args);
		connections++;
		return connection;
	},
});
const instantiate = WebAssembly.instantiate;
WebAssembly.instantiate = async (...args) => {
	const made = await instantiate(...args);
	globalThis.goMemory = (made.instance ?? made).exports.mem;
	return made;
};`

// heldBytes returns what a tab keeps after a collection: the heaps of JavaScript,
// of the browser's objects and of Go.
func heldBytes(tab *browsertest.Tab) float64 {
	browsertest.Call(tab, heapprofiler.CollectGarbage, cdp.Empty{})
	heap := browsertest.Call(tab, runtime.GetHeapUsage, cdp.Empty{})
	return heap.UsedSize + heap.EmbedderHeapUsedSize + browsertest.Eval[float64](tab, "goMemory.buffer.byteLength")
}

// Chromium refuses a page its 501st connection, closed ones included until they
// are collected.
func TestTabOutlivesSixHundredVisitors(t *testing.T) {
	t.Parallel()
	const visitors, warmUp = 600, 60
	server, ledger := browsertest.Serve(t), newLedger(t)
	resident := &scriptTab{Tab: browsertest.Launch(t).NewTab(), ledger: ledger, link: server.URL, name: "resident", queries: []string{"/hello"}}
	resident.OnLoad(gaugeScript)
	resident.Navigate(ledger.url)
	resident.join()

	var before float64
	began := time.Now()
	for number := 1; number <= visitors; number++ {
		if err := greet(t.Context(), server.URL); err != nil {
			t.Fatalf("visitor %d: %v; the tab's status is %v", number, err, browsertest.Eval[any](resident.Tab, "network.status()"))
		}
		if number == warmUp {
			// No collection is forced after this one, so the tab must free connections itself.
			before = heldBytes(resident.Tab)
		}
		if number%warmUp == 0 {
			t.Logf("%d visitors after %v", number, time.Since(began).Round(time.Second))
		}
	}
	after := heldBytes(resident.Tab)

	if made := browsertest.Eval[int](resident.Tab, "connections"); made <= 500 {
		t.Errorf("the tab made only %d connections, which tests nothing", made)
	}
	browsertest.Eventually(t, func() error {
		if got := len(ledger.of(resident.name)); got != visitors {
			return fmt.Errorf("the tab got %d greetings from %d visitors", got, visitors)
		}
		return nil
	})
	t.Logf("the tab held %.1f MB after %d visitors, and %.1f MB after %d", before/1e6, warmUp, after/1e6, visitors)
	if after > 1.5*before {
		t.Error("its memory is not flat")
	}
}

// greet joins, publishes to the one subscriber, and leaves.
func greet(ctx context.Context, link string) error {
	ctx, cancel := context.WithTimeout(ctx, browsertest.Patience)
	defer cancel()
	visitor, err := peer.Join(ctx, peer.Config{Link: link})
	if err != nil {
		return fmt.Errorf("joining: %w", err)
	}
	receipt, err := visitor.Publish(ctx, peer.Document{Name: "hello.xml", Bytes: []byte("<hello/>")})
	if left := visitor.Leave(ctx); err != nil || left != nil || receipt.Matched != 1 {
		return fmt.Errorf("the receipt is %+v: %w", receipt, errors.Join(err, left))
	}
	return nil
}
