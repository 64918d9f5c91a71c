//go:build !js

package kv

import (
	"bytes"
	"errors"
	"slices"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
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
	err = b.read(func(stored *bbolt.Bucket) { value = valueOf(stored, []byte(key), stored.Get([]byte(key))) })
	return value, err
}

func (b bucket) Scan(prefix string) (entries []Entry, err error) {
	err = b.read(func(stored *bbolt.Bucket) {
		cursor, start := stored.Cursor(), []byte(prefix)
		for key, value := cursor.Seek(start); key != nil && bytes.HasPrefix(key, start); key, value = cursor.Next() {
			entries = append(entries, Entry{string(key), valueOf(stored, key, value)})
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
		if err == nil {
			stored.FillPercent = 0.9 // most keys come in rising order, so a page that is split stays as it is
		}
		for _, e := range entries {
			if err == nil {
				err = put(stored, []byte(e.Key), e.Value)
			}
		}
		return err
	})
}

// bbolt writes a value again whenever a key near it changes. So a large one gets a bucket of its own, under apartKey.
const largeValue = 32 << 10

var apartKey = []byte("value")

func put(stored *bbolt.Bucket, key, value []byte) (err error) {
	if value == nil || len(value) >= largeValue {
		err = stored.Delete(key)
	} else {
		err = stored.Put(key, value)
	}
	if errors.Is(err, bolterrors.ErrIncompatibleValue) {
		if err = stored.DeleteBucket(key); err == nil {
			return put(stored, key, value)
		}
	}
	if err != nil || len(value) < largeValue {
		return err
	}
	apart, err := stored.CreateBucket(key)
	if err != nil {
		return err
	}
	return apart.Put(apartKey, value)
}

// valueOf copies a key's value, given what bbolt has found there.
func valueOf(stored *bbolt.Bucket, key, found []byte) []byte {
	if found == nil {
		if apart := stored.Bucket(key); apart != nil {
			found = apart.Get(apartKey)
		}
	}
	return bytes.Clone(found)
}
