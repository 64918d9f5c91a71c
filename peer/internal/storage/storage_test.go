//go:build !js

package storage

import (
	"bytes"
	"errors"
	"fmt"
	"os"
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

func TestStoresAgree(t *testing.T) {
	for _, data := range []string{"", t.TempDir()} {
		store, _ := open(t, Place{Data: data, Network: "n"})
		write(t, store, Entry{"a/2", []byte("two")}, Entry{"b/1", []byte("other")}, Entry{"a/3", []byte("gone")}, Entry{"a/0", []byte{}})
		write(t, store, Entry{"a/1", nil}, Entry{"a/1", []byte("one")}, Entry{"a/3", []byte("again")}, Entry{"a/3", nil})
		entries, err := store.Scan("a/")
		if got := fmt.Sprintf("%s", entries); err != nil || got != "[{a/0 } {a/1 one} {a/2 two}]" || entries[0].Value == nil {
			t.Errorf("data %q: Scan = %s, %v", data, got, err)
		}
		if value, err := store.Get("a/3"); value != nil || err != nil {
			t.Errorf("data %q: a deleted key has %q, %v", data, value, err)
		}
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
	write(t, store, Entry{formatKey, fmt.Append(nil, Format+1)})
	store.Close()
	for range 2 { // the first refusal must not keep the folder locked
		if _, _, err := Open(place); err == nil || !strings.Contains(err.Error(), "newer Pathcast") {
			t.Errorf("got %v", err)
		}
	}
}

func TestADamagedFileIsRefusedAndLeftAlone(t *testing.T) {
	place := Place{Data: t.TempDir(), Network: "n"}
	store, _ := open(t, place)
	write(t, store, Entry{"large", make([]byte, 1<<20)})
	store.Close()
	whole, err := os.ReadFile(filepath.Join(place.Data, FileName))
	if err != nil {
		t.Fatal(err)
	}
	head := 2 * os.Getpagesize()
	for name, content := range map[string][]byte{
		"not a store": bytes.Repeat([]byte("text\n"), 100_000),
		"cut short":   whole[:2*head],
		"overwritten": append(whole[:head:head], bytes.Repeat([]byte{0xff}, len(whole)-head)...),
	} {
		place.Data = t.TempDir()
		file := filepath.Join(place.Data, FileName)
		if err := os.WriteFile(file, content, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, _, err := Open(place); !errors.Is(err, errDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
		if after, _ := os.ReadFile(file); !bytes.Equal(after, content) {
			t.Errorf("%s: the file was changed", name)
		}
	}
}
