// Package host is what a group's host has beyond a server, a keeper and a
// gateway: the group's keys, and the feeds that it watches.
package host

import (
	"fmt"

	"example.com/pathcast/internal/codec/pagelink"
	"example.com/pathcast/internal/command/jsonfile"
	"example.com/pathcast/peer"
)

// Keys are the secret parts of a group's first two links. Their JSON is a stored format.
type Keys struct {
	Group string `json:"group"`
	Owner string `json:"owner"`
	Host  string `json:"host"`
}

const keysFile = "group.json"

// OpenKeys reads those of a folder, or makes a group whose owner has a name.
func OpenKeys(dir, owner string) (keys Keys, err error) {
	if found, err := jsonfile.Load(dir, keysFile, &keys); found || err != nil {
		return keys, err
	}
	ownerLink, err := peer.NewGroup("http://localhost/", owner)
	if err != nil {
		return keys, fmt.Errorf("--name: %w", err)
	}
	hostLink, err := peer.HostLink(ownerLink)
	if err != nil {
		return keys, err
	}
	first, _ := pagelink.Parse(ownerLink) // both were just written
	second, _ := pagelink.Parse(hostLink)
	keys = Keys{Group: first.Secret, Owner: first.Key, Host: second.Key}
	return keys, jsonfile.Store(dir, keysFile, keys)
}

// Link returns the personal link with one of the keys, at a server.
func (k Keys) Link(server, key string) string {
	return pagelink.Link{Server: server, LookAhead: pagelink.DefaultLookAhead, Secret: k.Group, Key: key}.String()
}
