package storage

import (
	"crypto/sha256"
	"fmt"
	"syscall/js"

	"example.com/pathcast/internal/browser/jsutil"
	"example.com/pathcast/internal/codec/pagelink"
)

// HasFolders reports whether the program runs in Node.js, where www/npm/folder.js lends it a store.
func HasFolders() bool { return js.Global().Get("openFolder").Truthy() }

// bind has nothing to do: a store is named for its server.
func bind(Store, Place) error { return nil }

type folder struct{ db js.Value }

func openFolder(place Place) (Store, error) {
	name := place.Network + place.Person
	if !place.Private {
		name += pagelink.Site(place.Server)
	}
	db, err := jsutil.Await(js.Global().Call("openFolder", place.Data, fmt.Sprintf("%.12x", sha256.Sum256([]byte(name)))), nil)
	if err == nil && !db.Truthy() {
		err = ErrInUse
	}
	return folder{db}, err
}

func (f folder) call(method string, args ...any) (js.Value, error) {
	return jsutil.Await(f.db.Call(method, args...), nil)
}

func (f folder) Get(key string) ([]byte, error) {
	value, err := f.call("get", key)
	if err != nil || !value.Truthy() {
		return nil, err
	}
	return jsutil.ToBytes(value), nil
}

func (f folder) Scan(prefix string) ([]Entry, error) {
	pairs, err := f.call("scan", prefix)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, pairs.Length())
	for i := range entries {
		entries[i] = Entry{Key: pairs.Index(i).Index(0).String(), Value: jsutil.ToBytes(pairs.Index(i).Index(1))}
	}
	return entries, nil
}

func (f folder) Write(entries []Entry) error {
	pairs := make([]any, len(entries))
	for i, e := range entries {
		if pairs[i] = []any{e.Key, nil}; e.Value != nil {
			pairs[i] = []any{e.Key, jsutil.FromBytes(e.Value)}
		}
	}
	_, err := f.call("write", pairs)
	return err
}

func (f folder) Close() error {
	_, err := f.call("close")
	return err
}
