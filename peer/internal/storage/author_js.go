package storage

import (
	"crypto/rand"
	"syscall/js"

	"example.com/pathcast/internal/browser/jsutil"
)

const authorKey = "author"

// Author returns the secret that all tabs of a profile share in a network.
func Author(place Place) (string, error) {
	if place.Data == "" || place.Person != "" || HasFolders() {
		return "", nil
	}
	// Of tabs that open together only one creates the database, and the others wait for that.
	c, err := connect("author/"+place.prefix(), func(request js.Value) {
		request.Get("result").Call("createObjectStore", objectStore).Call("put", jsutil.FromBytes([]byte(rand.Text())), authorKey)
	})
	if err != nil {
		return "", err
	}
	defer c.close()
	secret, err := get(c.transact, authorKey)
	return string(secret), err
}
