// Package state gives runs of publish and watch a place to keep things when
// they are not told of one. Each network has a folder in the user's state
// directory, with these in it:
//
//	author       the secret that makes all its seats one author
//	publish-N    a [Seat] for runs of publish; runs that overlap have one each
//	watch-N      a Seat for the watch of some sources
//	source-KEY   what has been seen of one source, whichever watch saw it
//
// A run holds the lock of each that it uses, and the system frees it when the run dies.
package state

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"example.com/pathcast/internal/codec/pagelink"
)

// A Network is the folder of one network.
type Network struct {
	root, dir string
	server    string
}

// Open returns the folder of the network at link.
func Open(link pagelink.Link) (*Network, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	return &Network{root: root, dir: filepath.Join(root, folderName(link)), server: link.Server}, os.MkdirAll(root, 0o700)
}

// Root returns the folder that has all networks', which may not exist yet.
func Root() (string, error) {
	home, err := userStateDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, "pathcast"), nil
}

func userStateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

// folderName is the same for a private network on any server, and does not give its secret away.
func folderName(link pagelink.Link) string {
	kind, name := "private", link.Secret
	if name == "" {
		kind, name = "open", pagelink.Site(link.Server)
	}
	sum := sha256.Sum256([]byte("pathcast state folder\x00" + name))
	return fmt.Sprintf("%s-%x", kind, sum[:12])
}

// MoveFrom brings along the folder that an open network had on its former server, if it is still there.
func (n *Network) MoveFrom(former pagelink.Link) error {
	from := filepath.Join(n.root, folderName(former))
	if former.Secret != "" || filepath.Base(n.dir) != folderName(pagelink.Link{Server: n.server}) || from == n.dir {
		return nil
	}
	return n.exclusively(func() error {
		if err := os.Rename(from, n.dir); errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s cannot take the place of %s, which is the new server's; remove one of them", from, n.dir)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}
