// Package bundle compiles, compresses and caches the peer's WebAssembly.
package bundle

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"math/bits"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/andybalholm/brotli"
)

// A Bundle is the compiled peer, with the script that its compiler needs beside it.
type Bundle struct {
	Wasm   Encodings
	Script []byte // wasm_exec.js
}

// Encodings is one content in each form in which it is served. Browsers ask for
// Brotli only over HTTPS and from localhost.
type Encodings struct{ Plain, Gzip, Brotli []byte }

// An Effort is a Brotli level.
type Effort int

const (
	Quick    Effort = 5
	Smallest Effort = 11 // takes half a minute on the peer
)

// ChosenEffort is Smallest, unless a developer who is changing the peer has asked for haste.
func ChosenEffort() Effort {
	if os.Getenv("PATHCAST_QUICK_BUILD") != "" {
		return Quick
	}
	return Smallest
}

// Compress returns plain in all its encodings.
func Compress(plain []byte, effort Effort) Encodings {
	// Neither writer can fail: the levels are valid and the buffers grow.
	var zipped, brotlied bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&zipped, gzip.BestCompression)
	window := min(max(bits.Len(uint(len(plain))), 10), 24) // all of it, within the format's range
	brotlier := brotli.NewWriterOptions(&brotlied, brotli.WriterOptions{Quality: int(effort), LGWin: window})
	var wg sync.WaitGroup
	for _, w := range []io.WriteCloser{zipper, brotlier} {
		wg.Go(func() {
			_, _ = w.Write(plain)
			_ = w.Close()
		})
	}
	wg.Wait()
	return Encodings{Plain: plain, Gzip: zipped.Bytes(), Brotli: brotlied.Bytes()}
}

func (b *Bundle) files() map[string]*[]byte {
	return map[string]*[]byte{
		"pathcast.wasm.gz": &b.Wasm.Gzip,
		"pathcast.wasm.br": &b.Wasm.Brotli,
		"wasm_exec.js":     &b.Script,
	}
}

// Write stores b in a folder, which it makes.
func (b *Bundle) Write(dir string) error {
	err := os.MkdirAll(dir, 0o755)
	for name, content := range b.files() {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), *content, 0o644))
	}
	return err
}

// Read loads what Write stored.
func Read(files fs.FS, dir string) (b Bundle, err error) {
	for name, content := range b.files() {
		if *content, err = fs.ReadFile(files, path.Join(dir, name)); err != nil {
			return Bundle{}, err
		}
	}
	unzipper, err := gzip.NewReader(bytes.NewReader(b.Wasm.Gzip))
	if err != nil {
		return Bundle{}, err
	}
	b.Wasm.Plain, err = io.ReadAll(unzipper)
	return b, err
}
