package kv

import (
	"strings"
	"sync"

	"example.com/pathcast/internal/sorting"
)

type memory struct {
	mu     sync.Mutex
	values map[string][]byte
}

// Memory returns an empty store that ends with the process.
func Memory() Store { return &memory{values: map[string][]byte{}} }

func (m *memory) Get(key string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.values[key], nil
}

func (m *memory) Scan(prefix string) (entries []Entry, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for key, value := range m.values {
		if strings.HasPrefix(key, prefix) {
			entries = append(entries, Entry{key, value})
		}
	}
	sorting.Stable(entries, byKey)
	return entries, nil
}

func (m *memory) Write(entries []Entry) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range entries {
		if e.Value == nil {
			delete(m.values, e.Key)
		} else {
			m.values[e.Key] = e.Value
		}
	}
	return nil
}

func (m *memory) Close() error { return nil }
