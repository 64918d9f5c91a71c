//go:build !js

package storage

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func open(t *testing.T, place Place) (Store, Seed) {
	t.Helper()
	store, seed, err := Open(place)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store, seed
}

func write(t *testing.T, store Store, entries ...Entry) {
	t.Helper()
	if err := store.Write(entries); err != nil {
		t.Fatal(err)
	}
}

func TestEachNetworkKeepsItsOwnIdentity(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "yet")
	var seeds []Seed
	for _, network := range []string{"one", "two", "one"} {
		store, seed := open(t, Place{Data: dir, Network: network})
		seeds = append(seeds, seed)
		store.Close()
	}
	if seeds[0] == seeds[1] || seeds[0] != seeds[2] {
		t.Errorf("seeds: %x", seeds)
	}
}

func TestAFolderInUseIsRefused(t *testing.T) {
	dir := t.TempDir()
	open(t, Place{Data: dir, Network: "one"})
	if _, _, err := Open(Place{Data: dir, Network: "two"}); !errors.Is(err, ErrInUse) {
		t.Errorf("got %v", err)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	place := Place{Data: t.TempDir(), Network: "n"}
	store, _ := open(t, place)
	write(t, store, Entry{Key: formatKey, Value: fmt.Append(nil, Format+1)})
	store.Close()
	for range 2 { // the first refusal must not keep the folder locked
		if _, _, err := Open(place); err == nil || !strings.Contains(err.Error(), "newer Pathcast") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnOpenNetworkStaysWithItsServer(t *testing.T) {
	for _, test := range []struct {
		first, then string
		same        bool
	}{
		{"http://127.0.0.1:8080/", "http://localhost:8080/", true},
		{"http://[::1]:8080/", "http://0.0.0.0:8080/", true},
		{"http://example.org/", "https://example.org/", true},
		{"http://example.org:80/news", "https://example.org.:443/news", true},
		{"http://127.0.0.1:8080/", "http://127.0.0.1:8081/", false},
		{"http://127.0.0.1:8080/", "http://127.0.0.2:8080/", false},
		{"https://example.org/", "https://example.com/", false},
		{"https://example.org/a", "https://example.org/b", false},
	} {
		for _, private := range []bool{false, true} {
			place := Place{Data: t.TempDir(), Network: "n", Private: private, Server: test.first}
			store, seed := open(t, place)
			store.Close()
			place.Server = test.then
			if !test.same && !private {
				_, _, err := Open(place)
				if _, refused := errors.AsType[*OtherServerError](err); !refused {
					t.Fatalf("%+v: got %v", test, err)
				}
				place.MovedFrom = test.first
			}
			if _, again := open(t, place); again != seed {
				t.Errorf("%+v: the identity has changed", test)
			}
		}
	}
}
