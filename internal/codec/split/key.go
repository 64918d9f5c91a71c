package split

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// maxSource is in bytes.
const maxSource = 200

// Source returns the feed's title, on one line and of bounded length.
func (h *Head) Source() string {
	return strings.ToValidUTF8(h.Title[:min(len(h.Title), maxSource)], "")
}

// Keys returns for each element a key by which it replaces itself if its feed is published again.
// That is empty unless it is an item whose guid and link set it apart in a feed that has a name.
func (h *Head) Keys(elements []Element) []string {
	keys, counts := make([]string, len(elements)), map[string]int{}
	for i, e := range elements {
		if e.IsItem() && e.ID() != "" && e.Link() != "" && h.Title+h.Site != "" {
			sum := sha256.Sum256([]byte(strings.Join([]string{h.Title, h.Site, e.ID(), e.Link()}, "\x00")))
			keys[i] = hex.EncodeToString(sum[:12])
			counts[keys[i]]++
		}
	}
	for i, key := range keys {
		if counts[key] > 1 {
			keys[i] = ""
		}
	}
	return keys
}
