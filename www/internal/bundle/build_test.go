package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/andybalholm/brotli"

	"example.com/pathcast/internal/harness/shareddata"
)

func TestSourceIsFoundWithTrimmedPathsAndWithout(t *testing.T) {
	checkout := shareddata.Checkout(t)
	const file = "www/internal/bundle/build.go"
	for _, c := range []struct{ name, compiledAs, workingFolder, want string }{
		{"a full path, from anywhere", filepath.Join(checkout, file), t.TempDir(), checkout},
		{"a trimmed path, in the checkout", module + "/" + file, filepath.Join(checkout, "docs"), checkout},
		{"a trimmed path, elsewhere", module + "/" + file, t.TempDir(), ""},
		{"a checkout that has moved", filepath.Join(t.TempDir(), file), checkout, checkout},
	} {
		t.Chdir(c.workingFolder)
		got, err := findSource(t.Context(), c.compiledAs)
		if got != c.want || c.want == "" && !strings.Contains(fmt.Sprint(err), "make install") {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestBuildIsNeverStale(t *testing.T) {
	source := t.TempDir()
	write := func(name, content string) {
		t.Helper()
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	build := func(want string) {
		t.Helper()
		b, err := Build(t.Context(), source, 1)
		unpacked, _ := io.ReadAll(brotli.NewReader(bytes.NewReader(b.Wasm.Brotli)))
		if err != nil || !bytes.Contains(b.Wasm.Plain, []byte(want)) || !bytes.Equal(unpacked, b.Wasm.Plain) || len(b.Script) == 0 {
			t.Errorf("the bundle does not hold %q in all its forms: %v", want, err)
		}
	}
	goCache, err := runGo(t.Context(), "", "env", "GOCACHE")
	if err := errors.Join(err, os.Mkdir(filepath.Join(source, "wasm"), 0o755)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOCACHE", goCache)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	cache, _, err := openCache()
	if err != nil {
		t.Fatal(err)
	}
	cached := func() []string {
		entries, _ := filepath.Glob(filepath.Join(string(cache), "effort*"))
		return entries
	}
	program := filepath.Join(source, "wasm", "main.go")
	write(filepath.Join(source, "go.mod"), "module sample\n")

	write(program, `package main; func main() { println("first edition") }`)
	var together sync.WaitGroup
	for range 3 {
		together.Go(func() { build("first edition") })
	}
	together.Wait()

	write(program, `package main; func main() { println("second edition") }`)
	build("second edition")
	for _, entry := range cached() {
		write(filepath.Join(entry, "pathcast.wasm.gz"), "damaged")
		if err := os.Chtimes(entry, time.Time{}, time.Now().Add(-2*cacheLifetime)); err != nil {
			t.Fatal(err)
		}
	}
	build("second edition")
	if left := cached(); len(left) != 1 {
		t.Errorf("want only the edition in use to be kept, got %q", left)
	}

	write(program, `package main; func main() { mistake }`)
	if _, err := Build(t.Context(), source, 1); err == nil || !strings.Contains(err.Error(), "mistake") {
		t.Errorf("broken source gave %v", err)
	}
	t.Setenv("PATH", "")
	if _, err := Build(t.Context(), source, 1); err == nil || !strings.Contains(err.Error(), "make install") {
		t.Errorf("with no Go: %v", err)
	}
}
