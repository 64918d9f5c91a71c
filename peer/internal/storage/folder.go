//go:build !js

package storage

import (
	"path/filepath"

	"example.com/pathcast/internal/codec/pagelink"
	"example.com/pathcast/internal/kv"
)

// FileName is the store's file in the data folder.
const FileName = "peer.db"

// openLasting gives each network a bucket, so that a mistyped secret cannot
// carry one network's outbox and records into another.
func openLasting(place Place, _ Seed) (Store, error) {
	file, err := kv.OpenFile(filepath.Join(place.Data, FileName))
	if err != nil {
		return nil, err
	}
	return file.Bucket(place.Network), nil
}

const serverKey = "server"

// bind ties an open network's store to the first server that it is used with.
// All open networks have one name, so only the server tells them apart.
func bind(store Store, place Place) error {
	if place.Private {
		return nil
	}
	stored, err := store.Get(serverKey)
	switch server := string(stored); {
	case err != nil || server == place.Server:
		return err
	case server != "" && pagelink.Site(server) != pagelink.Site(place.Server) && pagelink.Site(server) != pagelink.Site(place.MovedFrom):
		return &OtherServerError{Stored: server, Given: place.Server}
	}
	return store.Write([]Entry{{Key: serverKey, Value: []byte(place.Server)}})
}

// Author has no secret to give: a data folder is its own author.
func Author(Place) (string, error) { return "", nil }
