package reading

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"example.com/pathcast/nfa/xmldoc"
)

// Bounds on [Facts]. A longer key ends in its hash; of more references the last are kept.
const (
	MaxKey        = 200 // bytes
	MaxReferences = 256
)

// Facts say how an alert stands to others, and how long it holds.
type Facts struct {
	// Key is "sender,identifier". An item that names no sender has its identifier or its id.
	// It is empty if there is none of these.
	Key        string
	References []string  // the keys that an Update or a Cancel ends, without the alert's own
	Cancel     bool      // nothing takes their place
	Expires    time.Time // when the last info block ends; zero if one of them does not say
	Source     string    // the sender in words
}

// Alert returns the facts of a CAP message, or of a feed whose only item embeds one or has
// CAP's fields. It reports false for any other document.
func Alert(doc *xmldoc.Document) (Facts, bool) {
	root := rootOf(doc)
	f, isFeed := asFeed(root)
	if !isFeed {
		a, ok := soleAlert(root)
		if !ok {
			return Facts{}, false
		}
		return a.facts(""), true
	}
	if len(f.items) != 1 {
		return Facts{}, false
	}
	item := f.items[0]
	a, ok := alertOfItem(item)
	if !ok {
		return Facts{}, false
	}
	facts := a.facts(idOf(item))
	facts.Source = cmp.Or(facts.Source, f.title(), item.own("author").own("name").line())
	return facts, true
}

func (a alert) facts(itemID string) Facts {
	facts := Facts{Cancel: a.hasType("Cancel"), Expires: a.lastExpiry(), Source: a.source()}
	sender, identifier := a.header("sender"), a.header("identifier")
	signed := sender != "" && identifier != ""
	if signed {
		facts.Key = a.key(sender + "," + identifier)
	} else if name := cmp.Or(identifier, itemID); name != "" {
		facts.Key = a.key(name)
	}
	if !facts.Cancel && !a.hasType("Update") {
		return facts // an Ack or an Error has references too, and ends nothing
	}
	seen := map[string]bool{facts.Key: true}
	for _, name := range a.referenced(signed, itemID) {
		if key := a.key(name); !seen[key] {
			seen[key], facts.References = true, append(facts.References, key)
		}
	}
	facts.References = slices.Clone(facts.References[max(0, len(facts.References)-MaxReferences):])
	return facts
}

// referenced reads triples of "sender,identifier,sent". The time is left out, since a sender's
// identifiers are unique without it and senders do not always repeat it exactly.
func (a alert) referenced(signed bool, itemID string) (names []string) {
	text := strings.ReplaceAll(strings.Join(strings.Fields(a.header("references")), " "), ", ", ",")
	for triple := range strings.FieldsSeq(text) {
		sender, rest, ok := strings.Cut(triple, ",")
		identifier, _, _ := strings.Cut(rest, ",")
		if !ok {
			sender, identifier = a.header("sender"), triple
		}
		if identifier == "" {
			continue
		}
		if sender != "" {
			names = append(names, sender+","+identifier)
		}
		if signed {
			continue
		}
		// The earlier items of this feed name no sender either. Their ids may be addresses
		// that end in the identifier.
		names = append(names, identifier)
		if folder, _, ok := strings.Cut(itemID, "/urn:"); ok {
			names = append(names, folder+"/"+identifier)
		}
	}
	return names
}

// key sets tests and exercises apart, so that none can end a real alert.
func (a alert) key(name string) string {
	if a.isTest() {
		name = "test:" + name
	}
	if len(name) <= MaxKey {
		return strings.Clone(name)
	}
	sum := sha256.Sum256([]byte(name))
	digest := hex.EncodeToString(sum[:16])
	return strings.ToValidUTF8(name[:MaxKey-len(digest)], "") + digest
}

func (a alert) lastExpiry() (last time.Time) {
	for _, info := range a.infos() {
		t := a.expiry(info)
		if t.IsZero() {
			return t
		}
		if t.After(last) {
			last = t
		}
	}
	return last
}
