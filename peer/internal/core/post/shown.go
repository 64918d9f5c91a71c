package post

import (
	"slices"

	"example.com/pathcast/peer/internal/wire"
)

// maxVersions is how many documents with one key the ledger can end. Older ones have been replaced already.
const maxVersions = 16

func (l ledger) index(tag wire.Tag, shown *wire.Shown) {
	for _, name := range shown.Label.Names() {
		if tags := l.byName[name]; !slices.Contains(tags, tag) {
			l.byName[name] = append(tags[max(0, len(tags)-maxVersions+1):], tag)
		}
	}
}

func (l ledger) unindex(tag wire.Tag, shown *wire.Shown) {
	for _, name := range shown.Label.Names() {
		if l.byName[name] = slices.DeleteFunc(l.byName[name], func(other wire.Tag) bool { return other == tag }); len(l.byName[name]) == 0 {
			delete(l.byName, name)
		}
	}
}

// endedBy returns the documents in the inbox on which another has its effect.
func (l ledger) endedBy(label *wire.Label) (ended []wire.Taken) {
	for name := range label.Reach() {
		for _, tag := range l.byName[name] {
			taken := l.byTag[tag]
			if label.Ends(&taken.Shown.Label) && !slices.ContainsFunc(ended, func(other wire.Taken) bool { return other.Shown == taken.Shown }) {
				ended = append(ended, taken)
			}
		}
	}
	return ended
}
