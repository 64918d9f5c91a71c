// Package host is what a group's host has beyond a server, a keeper and a
// gateway: the group's keys, and the feeds that it watches.
package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/pathcast/internal/codec/pagelink"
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
	if found, err := load(dir, keysFile, &keys); found || err != nil {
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
	return keys, store(dir, keysFile, keys)
}

// Link returns the personal link with one of the keys, at a server.
func (k Keys) Link(server, key string) string {
	return pagelink.Link{Server: server, LookAhead: pagelink.DefaultLookAhead, Secret: k.Group, Key: key}.String()
}

func load(dir, name string, value any) (found bool, err error) {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err == nil && json.Unmarshal(text, value) != nil {
		err = fmt.Errorf("%s is damaged", filepath.Join(dir, name))
	}
	return true, err
}

// store leaves the old file or the new one, whenever the power fails.
func store(dir, name string, value any) error {
	path := filepath.Join(dir, name)
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(value), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
