//go:build !js

package kv

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFile(t *testing.T) (f *File, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "not", "yet", "test.db")
	f, err := OpenFile(path)
	must(t, err)
	t.Cleanup(func() { f.Close() })
	return f, path
}

func TestStoresAgree(t *testing.T) {
	f, _ := newFile(t)
	must(t, f.Bucket("other").Write([]Entry{{"a/4", []byte("elsewhere")}}))
	for _, store := range []Store{Memory(), f.Bucket("b")} {
		must(t, store.Write([]Entry{{"a/2", []byte("two")}, {"b/1", []byte("other")}, {"a/3", []byte("gone")}, {"a/0", []byte{}}}))
		must(t, store.Write([]Entry{{"a/1", nil}, {"a/1", []byte("one")}, {"a/3", []byte("again")}, {"a/3", nil}}))
		entries, err := store.Scan("a/")
		if got := fmt.Sprintf("%s", entries); err != nil || got != "[{a/0 } {a/1 one} {a/2 two}]" || entries[0].Value == nil {
			t.Errorf("%T: Scan = %s, %v", store, got, err)
		}
		if value, err := store.Get("a/3"); value != nil || err != nil {
			t.Errorf("%T: a deleted key has %q, %v", store, value, err)
		}
	}
}

func TestASoundFileIsNeverTakenForDamaged(t *testing.T) {
	f, path := newFile(t)
	random := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		entries := make([]Entry, random.IntN(200))
		for i := range entries {
			if entries[i].Key = fmt.Sprint(random.IntN(300)); random.IntN(2) == 0 {
				entries[i].Value = make([]byte, random.IntN(1<<random.IntN(17)))
			}
		}
		must(t, errors.Join(f.Bucket(fmt.Sprint(random.IntN(4))).Write(entries), f.Close()))
		var err error
		f, err = OpenFile(path)
		must(t, err)
	}
	must(t, f.Close())
}

// What a reader can see while a file is made is what a crash can leave.
func TestANewFileAppearsWholeAndForOneOpener(t *testing.T) {
	for range 20 {
		dir := t.TempDir()
		path := filepath.Join(dir, "test.db")
		var openers sync.WaitGroup
		files, errs := make([]*File, 3), make([]error, 3)
		for i := range files {
			openers.Go(func() { files[i], errs[i] = OpenFile(path) })
		}
		info, err := os.Stat(path)
		for err != nil {
			info, err = os.Stat(path)
		}
		openers.Wait()
		winner := slices.Index(errs, nil)
		left, _ := os.ReadDir(dir)
		others := slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, ErrInUse) })
		if info.Size() < minFileSize || winner < 0 || len(others) != 1 || len(left) != 1 {
			t.Fatalf("it appeared with %d bytes, the openers got %v, and the folder has %v", info.Size(), others, left)
		}
		must(t, files[winner].Close())
	}
}

func TestADamagedFileIsRefusedAndLeftAlone(t *testing.T) {
	f, path := newFile(t)
	var entries []Entry
	for i := range 300 {
		entries = append(entries, Entry{fmt.Sprintf("%03d", i), bytes.Repeat([]byte{byte(i)}, 100)})
	}
	must(t, f.Bucket("b").Write(entries))
	must(t, f.Close())
	whole, err := os.ReadFile(path)
	must(t, err)

	same := func(a, b Entry) bool { return a.Key == b.Key && bytes.Equal(a.Value, b.Value) }
	// Damage may hit pages that are not in use. Then nothing may be missing.
	try := func(name string, content []byte) {
		path := filepath.Join(t.TempDir(), "test.db")
		must(t, os.WriteFile(path, content, 0o600))
		f, err := OpenFile(path)
		if err == nil {
			defer f.Close()
			if got, err := f.Bucket("b").Scan(""); err != nil || !slices.EqualFunc(got, entries, same) {
				t.Errorf("%s: it opened with %d entries, %v", name, len(got), err)
			}
		} else if _, damaged := errors.AsType[*DamageError](err); !damaged {
			t.Errorf("%s: got %v", name, err)
		} else if after, _ := os.ReadFile(path); !bytes.Equal(after, content) {
			t.Errorf("%s: the file was changed", name)
		}
	}
	try("not a store", bytes.Repeat([]byte("text\n"), 100_000))
	page := os.Getpagesize()
	for at := 0; at < len(whole); at += page {
		try(fmt.Sprint("cut at ", at), whole[:at])
		try(fmt.Sprint("cut after ", at), whole[:at+100])
		noise := make([]byte, page)
		_, _ = rand.NewChaCha8([32]byte{byte(at / page)}).Read(noise) // it never fails
		for name, filling := range map[string][]byte{"zeros": make([]byte, page), "noise": noise} {
			if at >= 2*page { // bbolt takes a bad first or second page for a write that a crash tore
				try(fmt.Sprint(name, " at ", at), slices.Concat(whole[:at], filling, whole[at+page:]))
			}
		}
		// The high bytes of a page's length, and of the offset of its first key on a branch and on a leaf.
		for _, offset := range []int{15, 19, 23} {
			flipped := slices.Clone(whole)
			flipped[at+offset] ^= 0x40
			if at >= 2*page {
				try(fmt.Sprint("a bit at ", at+offset), flipped)
			}
		}
	}
}
