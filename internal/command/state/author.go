package state

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Author returns the secret that makes all seats of the network one author.
// It comes after any [Network.MoveFrom], which needs the folder's name to be free.
func (n *Network) Author() (secret string, err error) {
	path := filepath.Join(n.dir, "author")
	err = n.exclusively(func() error {
		stored, err := os.ReadFile(path)
		if secret = string(stored); secret != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.MkdirAll(n.dir, 0o700); err != nil {
			return err
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		secret = rand.Text()
		_, err = file.WriteString(secret)
		return errors.Join(err, file.Sync(), file.Close())
	})
	return secret, err
}
