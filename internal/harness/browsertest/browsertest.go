// Package browsertest drives the pathcast binary and real Chromium tabs, as a
// user would, inside a network namespace.
//
//	func TestMain(m *testing.M) { browsertest.Main(m) }
//
//	func TestGreeting(t *testing.T) {
//		tab := browsertest.Launch(t).Open(browsertest.Serve(t).URL)
//		tab.Find("status", "Network").WaitText("Connected")
//	}
//
// A call that fails ends the test, so use it on the test's goroutine. Whatever
// is started is stopped when the test ends.
package browsertest

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/netns"
)

// Patience bounds every wait. It is generous, because it only ends tests that fail.
var Patience = 60 * time.Second

func init() {
	flag.DurationVar(&Patience, "patience", Patience, "how long a browser test waits for anything")
}

// Main runs the tests in a network namespace, and exits.
func Main(m interface{ Run() int }) {
	if !netns.Inside() {
		// Only here can modules be downloaded. Binary reports a failure.
		_, _ = build()
	}
	// A command that is started past this package must fail, and not use the user's own state.
	if err := os.Setenv(stateVariable, noState); err != nil {
		panic(err)
	}
	netns.Main(m)
}

const stateVariable, noState = "XDG_STATE_HOME", os.DevNull

var stateHomes sync.Map // by testing.TB

// StateHome returns the state directory that the commands of one test share.
func StateHome(tb testing.TB) string {
	dir, ok := stateHomes.Load(tb)
	if !ok {
		dir, _ = stateHomes.LoadOrStore(tb, tb.TempDir())
	}
	return dir.(string)
}

// Program is Main for a command, such as a benchmark, whose work is one test.
func Program(name string, test func(*testing.T)) { Main(program{Name: name, F: test}) }

type program testing.InternalTest

func (p program) Run() int {
	everything := func(string, string) (bool, error) { return true, nil }
	testing.Main(everything, []testing.InternalTest{testing.InternalTest(p)}, nil, nil)
	return 0 // it has exited
}

// Binary returns the path of the pathcast command, built from this checkout.
func Binary(tb testing.TB) string {
	tb.Helper()
	path, err := build()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// build keeps one binary for each checkout, which Go relinks only when it is stale.
var build = sync.OnceValues(func() (string, error) {
	const module = "example.com/pathcast"
	listed, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return "", fmt.Errorf("finding the checkout: %w", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	checkout := strings.TrimSpace(string(listed))
	name := fmt.Sprintf("%.12s", fmt.Sprintf("%x", sha256.Sum256([]byte(checkout))))
	path := filepath.Join(cache, "pathcast-tests", name, "pathcast")
	compiler := exec.Command("go", "build", "-o", path, "./cmd/pathcast")
	compiler.Dir, compiler.Env = checkout, append(os.Environ(), "CGO_ENABLED=0") // as released
	if output, err := compiler.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building pathcast: %w\n%s", err, output)
	}
	return path, nil
})

// Eventually repeats check until it returns nil. When Patience runs out it
// fails the test with the last error.
func Eventually(tb testing.TB, check func() error) {
	tb.Helper()
	ctx, cancel := context.WithTimeout(tb.Context(), Patience)
	defer cancel()
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		select {
		case <-ctx.Done():
			tb.Fatalf("after %v: %v", Patience, err)
		case <-time.After(pause):
		}
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
