package bundle

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const cacheLifetime = 7 * 24 * time.Hour

// A cache is a folder of folders, each removed when it has long gone unused.
// Failing to keep it up costs only time, so its methods report no errors.
type cache string

// openCache makes do with a temporary folder for a user with no home, such as a service.
func openCache() (c cache, done func(), err error) {
	if root, err := os.UserCacheDir(); err == nil {
		c = cache(filepath.Join(root, "pathcast", "wasm"))
		if os.MkdirAll(string(c), 0o700) == nil {
			return c, c.prune, nil
		}
	}
	dir, err := os.MkdirTemp("", "pathcast")
	return cache(dir), func() { _ = os.RemoveAll(dir) }, err
}

// entry returns the folder for a key, and marks it as used if it exists.
func (c cache) entry(key []byte, kind string) string {
	sum := sha256.Sum256(key)
	dir := filepath.Join(string(c), fmt.Sprintf("%s-%x", kind, sum[:16]))
	_ = os.Chtimes(dir, time.Time{}, time.Now())
	return dir
}

// store never leaves an entry half written, even if the process is killed.
func (c cache) store(entry string, b Bundle) {
	if draft, err := os.MkdirTemp(string(c), "draft"); err == nil && b.Write(draft) == nil {
		_ = os.RemoveAll(entry)
		_ = os.Rename(draft, entry)
	}
}

func (c cache) prune() {
	entries, _ := os.ReadDir(string(c))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cacheLifetime {
			_ = os.RemoveAll(filepath.Join(string(c), entry.Name()))
		}
	}
}
