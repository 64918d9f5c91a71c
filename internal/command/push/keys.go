package push

import (
	"fmt"

	webpush "github.com/SherClockHolmes/webpush-go"

	"example.com/pathcast/internal/command/jsonfile"
)

// Keys are a keeper's pair for RFC 8292. Browsers take pushes only from the one that
// they have subscribed with, so it must last. Its JSON is a stored format.
type Keys struct {
	Public  string `json:"public"`
	Private string `json:"private"`
}

const keysFile = "push.json"

// OpenKeys reads those of a folder, or makes them.
func OpenKeys(dir string) (keys Keys, err error) {
	if found, err := jsonfile.Load(dir, keysFile, &keys); found || err != nil {
		return keys, err
	}
	if keys.Private, keys.Public, err = webpush.GenerateVAPIDKeys(); err != nil {
		return keys, fmt.Errorf("making a key for Web Push: %w", err)
	}
	return keys, jsonfile.Store(dir, keysFile, keys)
}
