package peer

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/shareddata"
)

func TestTheManualsProgramRunsOutsideTheModule(t *testing.T) {
	t.Parallel()
	link, checkout, dir := newNetwork(t), shareddata.Checkout(t), t.TempDir()
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(checkout, name))
		check(t, err)
		return string(content)
	}
	_, program, _ := strings.Cut(read("docs/go.md"), "```go\n")
	program, _, _ = strings.Cut(program, "```")
	if lines := strings.Count(program, "\n"); lines > 20 {
		t.Errorf("the program has %d lines", lines)
	}
	// There is no network here for `go mod tidy`, so the new module starts from this one's requirements.
	module := strings.Replace(read("go.mod"), "example.com/pathcast", "offers", 1) +
		"\nrequire example.com/pathcast v0.0.0\nreplace example.com/pathcast => \"" + filepath.ToSlash(checkout) + "\"\n"
	for name, content := range map[string]string{"main.go": program, "go.mod": module, "go.sum": read("go.sum")} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	box := newMailbox()
	subscribe(t, joined(t, Config{Link: link}), "/item", box.handle)

	run := exec.CommandContext(t.Context(), "go", "run", ".", link)
	run.Dir, run.Env = dir, append(os.Environ(), "CGO_ENABLED=0") // as other tests have compiled it
	output, err := run.CombinedOutput()
	if err != nil || string(output) != "offer.xml reached 2\n" {
		t.Fatalf("%v: %s", err, output)
	}
	box.expect(t, "offer.xml")
}
