package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/browsertest"
)

// A ledger serves a page of another origin that uses pathcast.js, and keeps what
// that page's handlers are given. So the record outlives any tab.
type ledger struct {
	url   string
	mutex sync.Mutex
	calls map[string][]handlerCall // by subscriber
}

type handlerCall struct {
	id, name, query, document string
	at                        time.Time
}

const ledgerScript = `async (link, subscriber, queries) => {
	const { join } = await import(link + "pathcast.js");
	globalThis.network = await join();
	await Promise.all(queries.map((query) => network.subscribe(query, async ({ id, name, bytes }) => {
		await fetch("/call?" + new URLSearchParams({ subscriber, query, id, name }), { method: "POST", body: bytes });
	})));
}`

func newLedger(t *testing.T) *ledger {
	l := &ledger{calls: map[string][]handlerCall{}}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Ledger</title><link rel="icon" href="data:,">`)
	})
	routes.HandleFunc("POST /call", func(_ http.ResponseWriter, r *http.Request) {
		document, err := io.ReadAll(r.Body)
		if err != nil {
			return // the tab went, and the call will be repeated
		}
		field := r.URL.Query().Get
		l.mutex.Lock()
		defer l.mutex.Unlock()
		call := handlerCall{field("id"), field("name"), field("query"), string(document), time.Now()}
		l.calls[field("subscriber")] = append(l.calls[field("subscriber")], call)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	l.url = server.URL
	return l
}

func (l *ledger) of(subscriber string) []handlerCall {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clone(l.calls[subscriber])
}

// A scriptTab is a subscriber on the ledger's page.
type scriptTab struct {
	*browsertest.Tab
	browser    *browsertest.Browser
	ledger     *ledger
	link, name string
	queries    []string
}

// open opens the tab, or opens it again, and waits for its subscriptions.
func (tab *scriptTab) open() {
	tab.Tab = tab.browser.Open(tab.ledger.url)
	tab.join()
}

func (tab *scriptTab) join() {
	tab.Run(ledgerScript, tab.link, tab.name, append([]string{}, tab.queries...))
}

type tabStatus struct {
	ID                          string
	Links, Neighbours, MultiHop int
	Alone                       bool
}

func (tab *scriptTab) status() tabStatus {
	return browsertest.Eval[tabStatus](tab.Tab, "network.status()")
}
