package e2e

import (
	"net/http"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/workertest"
)

func TestThroughTheCloudflareWorker(t *testing.T) {
	t.Parallel()
	worker, native := workertest.Start(t), browsertest.Serve(t)
	provePageWorks(t, browsertest.Launch(t), worker.URL)

	header := func(url string) http.Header {
		response, err := http.Head(url)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		return response.Header
	}
	got, want := header(worker.URL), header(native.URL)
	for _, name := range []string{"Content-Security-Policy", "Access-Control-Allow-Origin"} {
		if got.Get(name) != want.Get(name) {
			t.Errorf("%s is %q, but %q from the native server", name, got.Get(name), want.Get(name))
		}
	}
}
