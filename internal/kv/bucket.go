//go:build !js

package kv

import (
	"bytes"
	"slices"

	"go.etcd.io/bbolt"
)

type bucket struct {
	*File
	name []byte
}

// Bucket returns one of the file's stores, which its first write creates.
// Closing it closes the file.
func (f *File) Bucket(name string) Store { return bucket{f, []byte(name)} }

// Buckets lists the file's stores, sorted.
func (f *File) Buckets() (names []string, err error) {
	err = f.view(func(tx *bbolt.Tx) error {
		return tx.ForEach(func(name []byte, _ *bbolt.Bucket) error {
			names = append(names, string(name))
			return nil
		})
	})
	return names, err
}

func (b bucket) read(use func(*bbolt.Bucket)) error {
	return b.view(func(tx *bbolt.Tx) error {
		if stored := tx.Bucket(b.name); stored != nil {
			use(stored)
		}
		return nil
	})
}

func (b bucket) Get(key string) (value []byte, err error) {
	err = b.read(func(stored *bbolt.Bucket) { value = bytes.Clone(stored.Get([]byte(key))) })
	return value, err
}

func (b bucket) Scan(prefix string) (entries []Entry, err error) {
	err = b.read(func(stored *bbolt.Bucket) {
		cursor, start := stored.Cursor(), []byte(prefix)
		for key, value := cursor.Seek(start); key != nil && bytes.HasPrefix(key, start); key, value = cursor.Next() {
			entries = append(entries, Entry{string(key), bytes.Clone(value)})
		}
	})
	return entries, err
}

func (b bucket) Write(entries []Entry) error {
	// bbolt splits pages only on commit, so a large batch in random order takes quadratic time.
	entries = slices.Clone(entries)
	slices.SortStableFunc(entries, byKey)
	return b.update(func(tx *bbolt.Tx) error {
		stored, err := tx.CreateBucketIfNotExists(b.name)
		for _, e := range entries {
			if err != nil {
				break
			}
			if e.Value == nil {
				err = stored.Delete([]byte(e.Key))
			} else {
				err = stored.Put([]byte(e.Key), e.Value)
			}
		}
		return err
	})
}
