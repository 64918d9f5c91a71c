// Package shareddata finds the public test data, which belongs to other people
// and so lives in a folder named shared beside the checkout.
package shareddata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a file or folder of the data. Where that is absent
// it skips the test, or fails it under CI=true.
func Path(tb testing.TB, elem ...string) string {
	tb.Helper()
	path := filepath.Join(append([]string{Checkout(tb), "..", "shared"}, elem...)...)
	if _, err := os.Stat(path); err != nil {
		Unavailable(tb, "the public test data is missing: "+err.Error())
	}
	return path
}

// Unavailable skips a test that lacks something it needs, or fails it under
// CI=true, where nothing may be skipped. `make test` lists what was skipped.
func Unavailable(tb testing.TB, reason string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatal(reason)
	}
	if log, err := os.OpenFile(os.Getenv("PATHCAST_SKIP_LOG"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		_, _ = log.WriteString(tb.Name() + ": " + reason + "\n")
		log.Close()
	}
	tb.Skip(reason)
}

// Checkout returns the project's root folder.
func Checkout(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "cmd", "pathcast")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			tb.Fatal("the test does not run inside the checkout")
		}
		dir = filepath.Dir(dir)
	}
}
