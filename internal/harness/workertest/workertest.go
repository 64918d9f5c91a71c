// Package workertest runs the Cloudflare Worker as wrangler builds it from
// wrangler.toml, in miniflare.
package workertest

import (
	"net"
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
)

// A Worker stops when its test ends.
type Worker struct {
	*browsertest.Process
	URL string // of the page, ending in a slash
}

// Start sets the Worker's variables, each given as NAME:VALUE.
func Start(tb testing.TB, variables ...string) *Worker {
	tb.Helper()
	root, home := shareddata.Checkout(tb), tb.TempDir()
	wrangler, err := exec.LookPath(filepath.Join(root, "node_modules", ".bin", "wrangler"))
	if err != nil {
		shareddata.Unavailable(tb, "wrangler is not installed; run npm ci")
	}
	// wrangler builds too, but a cold build could outlast the test's patience.
	if output, err := exec.Command("make", "-C", root, "worker").CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, output)
	}
	address := browsertest.FreeAddress(tb, "127.0.0.1")
	host, port, _ := net.SplitHostPort(address)
	cmd := exec.Command(wrangler, "dev", "--ip", host, "--port", port, "--inspector-port", "0", "--persist-to", home)
	for _, variable := range variables {
		cmd.Args = append(cmd.Args, "--var", variable)
	}
	cmd.Dir = root
	cmd.Env = append(cmd.Environ(), "NO_COLOR=1", "WRANGLER_LOG_PATH="+home, "WRANGLER_REGISTRY_PATH="+home,
		"WRANGLER_SEND_METRICS=false", "WRANGLER_SEND_ERROR_REPORTS=false",
		"WRANGLER_HIDE_BANNER=true", // which looks for updates
		"CLOUDFLARE_CF_FETCH_ENABLED=false")
	process := browsertest.StartCommand(tb, cmd)
	tb.Cleanup(func() {
		if process.Running() {
			process.Interrupt() // a kill would leave its children behind
		}
	})
	process.WaitText("Ready on")
	return &Worker{Process: process, URL: "http://" + address + "/"}
}
