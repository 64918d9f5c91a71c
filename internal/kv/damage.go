//go:build !js

package kv

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// A new file has four pages, and no system's are smaller than this.
const minFileSize = 4 * 4096

// check looks at a file's structure before anything is written to it. bbolt
// would take an empty file for a new one, and meet other damage only in use.
func check(path string, size int64) error {
	if size < minFileSize {
		return &DamageError{filepath.Base(path), cutShort}
	}
	f, err := open(path, bbolt.Options{ReadOnly: true, PreLoadFreelist: true})
	if err != nil {
		return err
	}
	defer f.Close()
	return f.view(func(tx *bbolt.Tx) error {
		if info, err := os.Stat(path); err != nil {
			return err
		} else if info.Size() < tx.Size() {
			return &DamageError{f.name, cutShort}
		}
		if err := checkStructure(tx); err != nil {
			return &DamageError{f.name, err}
		}
		return nil
	})
}

// checkStructure stands in for bbolt's Check, which believes the lengths that
// it reads, on a goroutine of its own where a fault ends the process.
func checkStructure(tx *bbolt.Tx) error {
	root := tx.Cursor().Bucket()
	if err := checkKeys(root); err != nil {
		return err
	}
	if err := tx.ForEach(func(_ []byte, b *bbolt.Bucket) error { return checkKeys(b) }); err != nil {
		return err
	}
	pages, inUse := int(tx.Size())/tx.DB().Info().PageSize, 0
	for id := 2; id < pages; id++ {
		page, err := tx.Page(id)
		if err != nil {
			return err
		} else if page.Type == "free" {
			continue
		}
		if id += page.OverflowCount; id >= pages {
			return fmt.Errorf("page %d runs past the end", page.ID)
		} else if page.Type != "freelist" {
			inUse += 1 + page.OverflowCount
		}
	}
	if s := root.Stats(); inUse != s.BranchPageN+s.BranchOverflowN+s.LeafPageN+s.LeafOverflowN {
		return errors.New("its list of free pages is wrong")
	}
	return nil
}

func checkKeys(b *bbolt.Bucket) error {
	seeker := b.Cursor()
	var last []byte
	return b.ForEach(func(key, _ []byte) error {
		// Seeking reads the branch pages' keys too.
		if found, _ := seeker.Seek(key); len(key) > bbolt.MaxKeySize || !bytes.Equal(found, key) || bytes.Compare(last, key) >= 0 {
			return errors.New("its keys are out of order")
		}
		last = append(last[:0], key...)
		return nil
	})
}

const cutShort = "it has been cut short"

// guard names as damage the errors, panics and faults with which bbolt meets it.
func (f *File) guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = &DamageError{f.name, cause}
		}
	}()
	err = use()
	if errors.Is(err, bolterrors.ErrInvalid) || errors.Is(err, bolterrors.ErrChecksum) || errors.Is(err, bolterrors.ErrVersionMismatch) {
		return &DamageError{f.name, err}
	}
	return err
}
