//go:build !js

package kv

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// A File holds stores by name, for one process at a time.
type File struct {
	db   *bbolt.DB
	name string
}

// OpenFile opens the file at path, or makes one that only its owner can read.
// A file that is damaged is left as it is.
func OpenFile(path string) (*File, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = create(path)
	} else if err == nil {
		err = check(path, info.Size())
	}
	if err != nil {
		return nil, err
	}
	return open(path, bbolt.Options{})
}

func open(path string, options bbolt.Options) (*File, error) {
	options.Timeout = time.Nanosecond // any that is shorter than bbolt's pause between tries makes it try once
	options.FreelistType = bbolt.FreelistMapType
	f := &File{name: filepath.Base(path)}
	err := f.guard(func() (err error) {
		f.db, err = bbolt.Open(path, 0o600, &options)
		return err
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, ErrInUse
	}
	return f, err
}

// create gives a file its name only once it is whole, so that a short one is
// always damage, and never the trace of a crash.
func create(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft := filepath.Join(dir, ".pathcast-"+rand.Text())
	defer os.Remove(draft)
	f, err := open(draft, bbolt.Options{})
	if err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	// Unlike a rename, a link cannot replace a file that another process has just made.
	if err := os.Link(draft, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return os.Rename(draft, path) // memory sticks and network shares have no links
	}
	return nil
}

func (f *File) view(use func(*bbolt.Tx) error) error {
	return f.guard(func() error { return f.db.View(use) })
}

func (f *File) update(use func(*bbolt.Tx) error) error {
	return f.guard(func() error { return f.db.Update(use) })
}

func (f *File) Close() error { return f.db.Close() }
