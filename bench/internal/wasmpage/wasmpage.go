// Package wasmpage runs a Go program in Chromium.
package wasmpage

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/browser/postlink"
	"example.com/pathcast/internal/harness/browsertest"
)

const start = `async () => {
  const go = new Go();
  go.run((await WebAssembly.instantiateStreaming(fetch("main.wasm"), go.importObject)).instance);
}`

// Open returns a tab that has a script, and has started the package of this import path.
func Open(t *testing.T, program, script string) *browsertest.Tab {
	site := t.TempDir()
	path := filepath.Join(site, "main.wasm")
	goCommand(t, "build", "-o", path, program)
	wasm, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, postlink.Improve(wasm), 0o600) // as the page's is
	}
	if err != nil {
		t.Fatal(err)
	}
	glue, err := os.ReadFile(filepath.Join(goCommand(t, "env", "GOROOT"), "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		t.Fatal(err)
	}
	page := fmt.Appendf(nil, "<!doctype html><meta charset=utf-8><script>%s</script><script>%s</script>", glue, script)
	if err := os.WriteFile(filepath.Join(site, "index.html"), page, 0o600); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(site)))
	t.Cleanup(server.Close)

	tab := browsertest.Launch(t).Open(server.URL)
	tab.Run("(" + start + ")()")
	return tab
}

func goCommand(t *testing.T, args ...string) string {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(output))
}
