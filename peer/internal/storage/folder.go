//go:build !js

package storage

import (
	"net/netip"
	"net/url"
	"path/filepath"
	"strings"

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
	case server != "" && site(server) != site(place.Server) && site(server) != site(place.MovedFrom):
		return &OtherServerError{Stored: server, Given: place.Server}
	}
	return store.Write([]Entry{{Key: serverKey, Value: []byte(place.Server)}})
}

// site is what the spellings of one server's address have in common.
func site(server string) string {
	address, err := url.Parse(server)
	if err != nil {
		return server
	}
	host, port := strings.TrimSuffix(address.Hostname(), "."), address.Port()
	if ip, err := netip.ParseAddr(host); err == nil {
		if host = ip.String(); host == "127.0.0.1" || host == "::1" || ip.IsUnspecified() {
			host = "localhost"
		}
	}
	if port == "80" || port == "443" {
		port = ""
	}
	return host + " " + port + " " + address.Path
}
