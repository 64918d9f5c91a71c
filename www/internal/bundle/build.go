package bundle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"example.com/pathcast/internal/browser/postlink"
)

const (
	module = "example.com/pathcast"
	advice = "this build compiles the page's WebAssembly when it starts; `make install` gives one that needs neither Go nor the source"
)

// FindSource returns the folder of the module from which this program was built.
func FindSource(ctx context.Context) (string, error) {
	_, thisFile, _, _ := runtime.Caller(0)
	return findSource(ctx, thisFile)
}

func findSource(ctx context.Context, thisFile string) (string, error) {
	if filepath.IsAbs(thisFile) {
		if root := filepath.Join(thisFile, "..", "..", "..", ".."); isSource(root) {
			return root, nil
		}
	}
	// The paths were trimmed, or the source has moved. Only a module that was
	// downloaded has a sum; any other must be the working folder's.
	query := module
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == module && info.Main.Sum != "" {
		query += "@" + info.Main.Version
	}
	root, err := runGo(ctx, "", "list", "-m", "-f", "{{.Dir}}", query)
	if err != nil || !isSource(root) {
		return "", errors.Join(fmt.Errorf("cannot find the source of %s: %s", query, advice), err)
	}
	return root, nil
}

func isSource(root string) bool {
	_, err := os.Stat(filepath.Join(root, "wasm"))
	return root != "" && err == nil
}

// inlined are the packages in which a tab spends its time. Inlining makes them up
// to three times as fast; in the rest it would only add to the download.
var inlined = []string{
	"runtime", "internal/...", "sync/...", "bytes", "cmp", "slices", "strings", "unicode/...",
	"math/bits", "encoding/binary", "compress/...", "hash/...", "crypto/internal/fips140deps/...",
	"crypto/internal/fips140/edwards25519/...", "crypto/internal/fips140/sha256", "crypto/internal/fips140/sha512",
	module + "/nfa/...", module + "/internal/codec/plaintext", module + "/peer/internal/ring",
}

// Build compiles the package ./wasm of source. Go decides whether its last
// result is still good, and the compressed forms are cached by content, so a
// stale peer is never served. Processes that share a source take turns.
func Build(ctx context.Context, source string, effort Effort) (Bundle, error) {
	cache, done, err := openCache()
	if err != nil {
		return Bundle{}, err
	}
	defer done()
	workshop := cache.entry([]byte(source), "source")
	if err := os.MkdirAll(workshop, 0o700); err != nil {
		return Bundle{}, err
	}
	lock := flock.New(filepath.Join(workshop, "lock"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return Bundle{}, err
	}
	defer lock.Close()

	wasm, err := compile(ctx, source, filepath.Join(workshop, "pathcast.wasm"))
	if err != nil {
		return Bundle{}, err
	}
	entry := cache.entry(wasm, "effort"+strconv.Itoa(int(effort)))
	if b, err := Read(os.DirFS(entry), "."); err == nil {
		return b, nil
	}
	goroot, err := runGo(ctx, source, "env", "GOROOT")
	if err != nil {
		return Bundle{}, err
	}
	script, err := os.ReadFile(filepath.Join(goroot, "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return Bundle{}, err
	}
	compressed := make(chan Encodings, 1)
	go func() { compressed <- Compress(wasm, effort) }()
	select {
	case <-ctx.Done():
		return Bundle{}, ctx.Err()
	case encodings := <-compressed:
		b := Bundle{Wasm: encodings, Script: script}
		cache.store(entry, b)
		return b, nil
	}
}

func compile(ctx context.Context, source, target string) ([]byte, error) {
	args := []string{"build", "-trimpath", "-ldflags=-s -w", "-gcflags=all=-l"}
	for _, packages := range inlined {
		args = append(args, "-gcflags="+packages+"=")
	}
	if _, err := runGo(ctx, source, append(args, "-o", target, "./wasm")...); err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(target)
	if err != nil {
		return nil, err
	}
	return postlink.Improve(wasm), nil
}

func runGo(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	// GOFLAGS is replaced because the user's, such as -race, are for native builds.
	cmd.Env = append(cmd.Environ(), "GOOS=js", "GOARCH=wasm", "GOWORK=off", "GOFLAGS=-buildvcs=false")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("cannot find Go on PATH: " + advice)
	case err != nil:
		return "", fmt.Errorf("go %s for the page's WebAssembly: %w\n%s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(string(out)), nil
}
