//go:build !js

package storage

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// FileName is the store's file in the data folder.
const FileName = "peer.db"

// A boltStore is one bucket of the file. Each network has its own, so that a
// mistyped link cannot carry one network's outbox and records into another.
type boltStore struct {
	db     *bbolt.DB
	bucket []byte
}

func openLasting(place Place, _ Seed) (Store, error) {
	if err := os.MkdirAll(place.Data, 0o700); err != nil {
		return nil, err
	}
	s := &boltStore{bucket: []byte(place.Network)}
	err := guard(func() (err error) {
		// Any timeout shorter than bbolt's pause between tries makes it try once.
		options := &bbolt.Options{Timeout: time.Nanosecond, FreelistType: bbolt.FreelistMapType}
		s.db, err = bbolt.Open(filepath.Join(place.Data, FileName), 0o600, options)
		return err
	})
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, ErrInUse
	case errors.Is(err, bolterrors.ErrInvalid), errors.Is(err, bolterrors.ErrChecksum):
		return nil, fmt.Errorf("%w (%s: %w)", errDamaged, FileName, err)
	case err != nil:
		return nil, err
	}
	return s, nil
}

// guard turns the panics and faults with which bbolt meets a damaged file into errors.
func guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w (%s: %v)", errDamaged, FileName, cause)
		}
	}()
	return use()
}

func (s *boltStore) view(read func(*bbolt.Bucket)) error {
	return guard(func() error {
		return s.db.View(func(tx *bbolt.Tx) error {
			if bucket := tx.Bucket(s.bucket); bucket != nil {
				read(bucket)
			}
			return nil
		})
	})
}

func (s *boltStore) Get(key string) (value []byte, err error) {
	err = s.view(func(b *bbolt.Bucket) { value = bytes.Clone(b.Get([]byte(key))) })
	return value, err
}

func (s *boltStore) Scan(prefix string) (entries []Entry, err error) {
	err = s.view(func(b *bbolt.Bucket) {
		cursor, start := b.Cursor(), []byte(prefix)
		for key, value := cursor.Seek(start); key != nil && bytes.HasPrefix(key, start); key, value = cursor.Next() {
			entries = append(entries, Entry{string(key), bytes.Clone(value)})
		}
	})
	return entries, err
}

func (s *boltStore) Write(entries []Entry) error {
	// bbolt splits pages only on commit, so a large batch in random order takes quadratic time.
	entries = slices.Clone(entries)
	slices.SortStableFunc(entries, byKey)
	return guard(func() error {
		return s.db.Update(func(tx *bbolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists(s.bucket)
			for _, e := range entries {
				if err != nil {
					break
				}
				if e.Value == nil {
					err = bucket.Delete([]byte(e.Key))
				} else {
					err = bucket.Put([]byte(e.Key), e.Value)
				}
			}
			return err
		})
	})
}

func (s *boltStore) Close() error { return s.db.Close() }
