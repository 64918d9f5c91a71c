package page

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	bt "example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
)

// serveElsewhere serves one page from an origin of its own.
func serveElsewhere(t *testing.T, html string) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = w.Write([]byte(html))
	}))
	t.Cleanup(site.Close)
	return site.URL
}

func TestModuleFromAnotherOrigin(t *testing.T) {
	t.Parallel()
	browser, server := bt.Launch(t), bt.Serve(t)

	t.Run("the example page", func(t *testing.T) {
		example := readFile(t, filepath.Join(shareddata.Checkout(t), "examples", "offers.html"))
		home := newUser(t, browser, laptop).join(server.URL)
		home.subscribe("/offer")
		u := newUser(t, browser, laptop)
		u.Navigate(serveElsewhere(t, strings.ReplaceAll(example, "http://127.0.0.1:8080/", server.URL)) + "/#not-a-secret")
		u.push("Offer")
		home.list("Notifications").WaitItem("offer.xml")
		bt.Eventually(t, func() error { // the example does not show when its subscription is confirmed
			home.publish("cheap.xml", "<offer><price>9</price></offer>", "delivered")
			_, err := bt.TryEval[string](u.Tab, `document.querySelector("li").textContent`)
			return err
		})
	})

	// The checks of the API are written in its own language.
	tab := browser.Open(serveElsewhere(t, "<!doctype html><title>Another site</title>"))
	tab.Run(readFile(t, fixture(t, "api.js")))
	for _, name := range bt.Eval[[]string](tab, "Object.keys(checks)") {
		t.Run(name, func(t *testing.T) {
			_, err := bt.TryEval[any](tab, "run", server.URL, name)
			must(t, err)
		})
	}
}
