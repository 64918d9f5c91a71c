package job

import (
	"cmp"
	"crypto/ed25519"
	"slices"
	"strings"

	"example.com/pathcast/internal/codec/mend"
	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/wire"
)

func (r *Runner) prepare(j *Job, result *Result) error {
	tree, document, err := mend.Read(j.Document)
	if err != nil {
		return err
	}
	if r.key == nil {
		r.key = ed25519.NewKeyFromSeed(j.Seed[:])
	}
	e := j.Envelope
	e.Body, result.Mended = Pack(document), tree.Mends()
	completeFacts(&e.Facts, tree)
	e.Signature = [64]byte(ed25519.Sign(r.key, signedPart(j.Network, &e)))
	result.Envelope, result.Outline = e, automaton.EncodeOutline(tree.Outline())
	return nil
}

// completeFacts adds what a document says of itself to what its publisher has said.
func completeFacts(f *wire.Facts, tree *xmldoc.Document) {
	for n := range tree.Children(0) {
		if tree.Kind(n) == xmldoc.ElementNode {
			name := tree.LocalName(n)
			f.Root = strings.Clone(strings.ToValidUTF8(name[:min(len(name), wire.MaxKey)], ""))
		}
	}
	if alert, ok := reading.Alert(tree); ok {
		if f.Key = cmp.Or(f.Key, alert.Key); f.Key != alert.Key {
			f.Alias = alert.Key
		}
		if f.References = alert.References; alert.Cancel {
			f.Effect = wire.Cancel
		}
		if f.ExpiresMS == 0 && !alert.Expires.IsZero() {
			f.ExpiresMS = max(alert.Expires.UnixMilli(), 1)
		}
		addSource(f, alert.Source)
	}
	if f.Key == "" {
		f.OrderUS = 0
	}
}

// addSource leaves the facts as they are if they name a source, or have no room for one.
func addSource(f *wire.Facts, source string) {
	i, named := slices.BinarySearchFunc(f.Meta, "source", func(p wire.Pair, name string) int { return strings.Compare(p.Name, name) })
	with := *f
	with.Meta = slices.Insert(slices.Clip(f.Meta), i, wire.Pair{Name: "source", Value: source})
	if source != "" && !named && with.Valid() {
		*f = with
	}
}
