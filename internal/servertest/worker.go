package servertest

import (
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/pathcast/internal/netns"
	"example.com/pathcast/internal/shareddata"
)

// A Worker is the Cloudflare Worker, as wrangler builds it from wrangler.toml and
// runs it in miniflare.
type Worker struct {
	*Process
	URL string // of the page, ending in a slash
}

// StartWorker sets the Worker's variables, each given as NAME:VALUE.
func StartWorker(tb testing.TB, variables ...string) *Worker {
	tb.Helper()
	netns.Require(tb)
	root, home := shareddata.Checkout(tb), tb.TempDir()
	wrangler := Tool(tb, filepath.Join(root, "node_modules", ".bin", "wrangler"))
	cmd := exec.Command(wrangler, "dev", "--ip", "127.0.0.1", "--port", "0", "--inspector-port", "0", "--persist-to", home)
	for _, variable := range variables {
		cmd.Args = append(cmd.Args, "--var", variable)
	}
	cmd.Dir = root
	cmd.Env = append(cmd.Environ(), "NO_COLOR=1", "WRANGLER_LOG_PATH="+home, "WRANGLER_REGISTRY_PATH="+home,
		"WRANGLER_SEND_METRICS=false", "WRANGLER_SEND_ERROR_REPORTS=false",
		"WRANGLER_HIDE_BANNER=true", // which looks for updates
		"CLOUDFLARE_CF_FETCH_ENABLED=false")
	process := Run(tb, cmd)
	return &Worker{Process: process, URL: process.Await(tb, `Ready on (http://[\d.:]+)\s`) + "/"}
}
