package main

import (
	"bytes"
	"go/format"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const root = "../../.."

func TestEveryFaultStillApplies(t *testing.T) {
	faults, err := readFaults("faults")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			if !strings.HasSuffix(f.breaks, ".") {
				t.Errorf("its first line should say what it breaks, and is %q", f.breaks)
			}
			patched, err := f.apply(t.Context(), root, t.TempDir())
			if err != nil {
				t.Fatalf("%v\nPlant it anew, as docs/simulator.md tells.", err)
			}
			for path, copied := range patched {
				before, after := read(t, filepath.Join(root, path)), read(t, copied)
				if _, err := format.Source(after); err != nil || bytes.Equal(before, after) {
					t.Errorf("it should change %s and leave it Go: %v", path, err)
				}
			}
		})
	}
}

func TestAStalePatchIsRefused(t *testing.T) {
	stale := fault{patch: "--- a/go.mod\n+++ b/go.mod\n@@ -1 +1 @@\n-module other\n+module another\n"}
	if _, err := stale.apply(t.Context(), root, t.TempDir()); err == nil || !strings.Contains(err.Error(), "does not apply") {
		t.Errorf("got %v", err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
