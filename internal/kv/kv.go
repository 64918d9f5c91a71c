// Package kv keeps sorted maps from keys to bytes, in memory or in a bbolt file.
package kv

import "strings"

// An Entry is a stored value. In a Write, a nil Value deletes the key.
type Entry struct {
	Key   string
	Value []byte
}

// A Store is a sorted map from ASCII keys to bytes, safe for concurrent use.
type Store interface {
	// Get returns nil for an absent key.
	Get(key string) ([]byte, error)
	// Scan returns the entries whose keys have a prefix, sorted.
	Scan(prefix string) ([]Entry, error)
	// Write applies all entries in order, or none, and returns when they are on disk.
	Write(entries []Entry) error
	Close() error
}

func byKey(a, b Entry) int { return strings.Compare(a.Key, b.Key) }
