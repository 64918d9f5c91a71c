package watch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/charset"
	"example.com/pathcast/internal/codec/jsonfeed"
	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/internal/codec/split/stream"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

// An origin is a URL or one file of a folder.
type origin struct {
	address    *url.URL // where redirects led; nil for a file
	name, path string   // of a file, within its folder
}

// documentState is what is kept of an origin. Its JSON is a stored format.
type documentState struct {
	Feed   bool   `json:"feed,omitzero"`
	Digest string `json:"digest,omitempty"` // of the content, if it is published whole
	Root   string `json:"root,omitempty"`   // under --each, when something was last selected
}

// An input is a document that is being read.
type input struct {
	origin
	start  []byte // all of it, unless that is longer than a document may be
	rest   io.Reader
	mender xmldoc.Mender
}

func (p *poll) open(from origin, r io.Reader, mender xmldoc.Mender) (input, error) {
	if p.cfg.Encoding != "" {
		mender = xmldoc.Mender{Encoding: p.cfg.Encoding, NamedBy: "--encoding"}
	}
	start, err := stream.Start(r)
	return input{from, start, r, mender}, err
}

// read finds what is new in one document.
func (p *poll) read(ctx context.Context, in input) (err error) {
	if jsonfeed.MayBe(in.start) {
		if len(in.start) > xmldoc.MaxSize {
			return plainFault(fmt.Sprintf("it is JSON, and over the limit of %d MiB", xmldoc.MaxSize>>20))
		}
		if in.start, err = jsonfeed.ToAtom(in.start); err != nil {
			return sourceError{error: err, public: "it is neither XML nor a JSON Feed"}
		}
		in.mender = xmldoc.Mender{}
	}
	key := documentKey(p.source.scope, in.path)
	var before documentState
	if err := p.source.store.load(key, &before); err != nil {
		return err
	}
	s, err := p.newSurvey(in.origin)
	if err != nil {
		return err
	}
	defer s.spool.close()
	fault := s.take(ctx, stream.PartsAfter(in.start, in.rest, p.cfg.Each, in.mender))
	if s.first == nil || fault != nil && in.address != nil { // of a long file, what came before the fault counts
		return fault
	}
	now := documentState{}
	_, now.Feed = split.AsFeed(s.first)
	if now.Feed = now.Feed || s.hasItems; p.cfg.Each == nil && !now.Feed {
		return cmp.Or(fault, p.readWhole(ctx, in, s.first, key, before))
	}
	if p.cfg.Each != nil {
		if now.Root, err = p.checkSelection(s, before); err != nil {
			return err
		}
	}
	if now != before {
		p.set(key, now)
	}
	if now.Feed && in.address != nil {
		p.entitle(p.source, s.title())
		minutes, _ := strconv.ParseUint(s.head.TTL, 10, 16) // 0 if it is no number, and the most if it is more
		p.source.state.TTL = time.Duration(minutes) * time.Minute
	}
	return cmp.Or(s.conclude(ctx), fault)
}

func (p *poll) readWhole(ctx context.Context, in input, doc *xmldoc.Document, key string, before documentState) error {
	if len(in.start) > xmldoc.MaxSize {
		return sourceError{error: stream.ErrTooLong}
	}
	if before.Feed && in.address != nil { // likely an error page
		return answerFault("the answer is no longer an RSS or Atom feed", doc)
	}
	data, err := charset.Apply(in.mender, doc, in.start)
	if err != nil {
		return sourceError{error: err}
	}
	now := documentState{Digest: digest(string(data))}
	// The first release took the digest of a report before its slips were mended.
	if now == before || before.Digest == digest(string(in.start)) {
		return nil
	}
	document := p.document(in.origin, "", data, doc.Mends())
	facts, isAlert := reading.Alert(doc)
	if !isAlert && in.address != nil {
		document.Source = p.source.label()
	}
	switch {
	case p.quiet && isAlert:
		p.hold(heldAlert{document, facts, key, now})
		return p.commitIfFull(ctx)
	case p.quiet:
		p.skipped++
	default:
		p.queue(document)
	}
	p.set(key, now)
	return p.commitIfFull(ctx)
}

// checkSelection tells a document that is empty for now from an error in its place.
// It returns the name of the root element that is to be expected.
func (p *poll) checkSelection(s *survey, before documentState) (expected string, err error) {
	root := split.Root(s.first)
	if len(s.items) > 0 {
		return root.Name(), nil
	}
	named, possible := namesRoot(p.cfg.Each, root.Name())
	if s.address != nil && (!possible || isError(root) || !named && before.Root != "" && before.Root != root.Name()) {
		return "", answerFault("--each selects no element, and the answer is another kind of document", s.first)
	}
	// A feed may well be empty now and then, so only its first poll says so.
	if s.address == nil || !p.source.state.Polled {
		p.cfg.Notef("%s%s: --each %s selects no element", p.source, s.path, p.cfg.Each)
	}
	return before.Root, nil
}

// namesRoot reports whether a query begins with that root element, and whether it allows it.
func namesRoot(query *xpath.Query, root string) (named, possible bool) {
	paths, _ := query.Triggers()
	for _, path := range paths {
		named = named || len(path) > 0 && path[0].Name == root
		possible = possible || len(path) == 0 || path[0].Descendant || path[0].Name == "*"
	}
	return named, named || possible
}

func isError(root split.Element) bool {
	name := strings.ToLower(root.Name())
	if name == "html" || slices.ContainsFunc([]string{"error", "exception", "fault"}, func(word string) bool { return strings.Contains(name, word) }) {
		return true
	}
	return !strings.HasPrefix(name, "testsuite") &&
		slices.ContainsFunc(slices.Concat(root.Children("error"), root.Children("Error")), func(e split.Element) bool {
			return strings.Trim(e.Value(), "0") != "" && e.Value() != "false" || e.Attribute("message") != ""
		})
}

// answerFault shows this machine's user what the server said.
func answerFault(public string, doc *xmldoc.Document) sourceError {
	root := split.Root(doc)
	return sourceError{error: fmt.Errorf("%s: <%.60s> %.200q", public, root.Name(), strings.Join(strings.Fields(root.Value()), " ")), public: public}
}
