package bundle

import (
	"bytes"
	"context"
	"crypto/sha256"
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
)

const (
	module = "example.com/pathcast"
	advice = "this build compiles the page's WebAssembly when it starts; `make install` gives one that needs neither Go nor the source"
)

// FindSource returns the folder of the module from which this program was built.
func FindSource(ctx context.Context) (string, error) {
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) {
		if root := filepath.Join(file, "..", "..", "..", ".."); isSource(root) {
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

// Build compiles the package ./wasm of source. Go decides whether the last
// result is still good, so a stale one is never served. Processes take turns.
func Build(ctx context.Context, source string, effort Effort) (Bundle, error) {
	cache, err := cacheFor(source)
	if err != nil { // as for a service with no home
		if cache, err = os.MkdirTemp("", "pathcast"); err != nil {
			return Bundle{}, err
		}
		defer os.RemoveAll(cache)
	}
	lock := flock.New(filepath.Join(cache, "lock"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return Bundle{}, err
	}
	defer lock.Close()

	target := filepath.Join(cache, "pathcast.wasm")
	if _, err := runGo(ctx, source, "build", "-trimpath", "-ldflags=-s -w", "-o", target, "./wasm"); err != nil {
		return Bundle{}, err
	}
	wasm, err := os.ReadFile(target)
	if err != nil {
		return Bundle{}, err
	}
	packed := filepath.Join(cache, "effort"+strconv.Itoa(int(effort)))
	if b, err := Read(os.DirFS(packed), "."); err == nil && bytes.Equal(b.Wasm.Plain, wasm) {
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
	b := Bundle{Wasm: Compress(wasm, effort), Script: script}
	return b, replace(packed, b)
}

// replace never leaves dir half written, even if the process is killed.
func replace(dir string, b Bundle) error {
	if err := errors.Join(b.Write(dir+".new"), os.RemoveAll(dir)); err != nil {
		return err
	}
	return os.Rename(dir+".new", dir)
}

func cacheFor(source string) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(source))
	dir := filepath.Join(root, "pathcast", fmt.Sprintf("wasm-%x", sum[:8]))
	return dir, os.MkdirAll(dir, 0o700)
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
