package bundle

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/andybalholm/brotli"
)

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
	cache, err := cacheFor(source)
	if err != nil || os.Mkdir(filepath.Join(source, "wasm"), 0o755) != nil {
		t.Fatal("cannot make the folders:", err)
	}
	defer os.RemoveAll(cache)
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
	write(filepath.Join(cache, "effort1", "pathcast.wasm.gz"), "damaged")
	build("second edition")

	write(program, `package main; func main() { mistake }`)
	if _, err := Build(t.Context(), source, 1); err == nil || !strings.Contains(err.Error(), "mistake") {
		t.Errorf("broken source gave %v", err)
	}
	t.Setenv("PATH", "")
	if _, err := Build(t.Context(), source, 1); err == nil || !strings.Contains(err.Error(), "make install") {
		t.Errorf("with no Go: %v", err)
	}
}
