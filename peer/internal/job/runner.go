package job

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"
	"errors"

	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/wire"
)

// maxCompiled bounds the cache of other peers' queries.
const maxCompiled = 4096

// A Runner runs the jobs of one peer, one at a time. All that it keeps is caches.
type Runner struct {
	sets     map[uint8]*compiledSet
	compiled map[string]*xpath.Query
	key      ed25519.PrivateKey
}

// NewRunner returns a Runner with empty caches.
func NewRunner() *Runner {
	return &Runner{sets: map[uint8]*compiledSet{}, compiled: map[string]*xpath.Query{}}
}

// Run does a job.
func (r *Runner) Run(j Job) Result {
	// Before anything else can go wrong: an Encoder sends each version only once.
	if j.Set != nil && !r.load(j.Set) {
		return Result{ID: j.ID, Failed: true}
	}
	result := Result{ID: j.ID}
	var err error
	switch j.Kind {
	case Prepare:
		err = r.prepare(&j, &result)
	case Decide:
		_, err = r.match(&j, &result)
	case Open:
		e := &j.Envelope
		if result.Forged = !ed25519.Verify(e.PublicKey[:], signedPart(j.Network, e), e.Signature[:]); !result.Forged {
			result.Document, err = r.match(&j, &result)
		}
	}
	if malformed, ok := errors.AsType[*xmldoc.Error](err); ok {
		result.Problem = &Problem{malformed.Line, malformed.Column, malformed.Cause, malformed.Limit}
	} else if err != nil {
		result.Problem = &Problem{Cause: err.Error()}
	}
	return result
}

func (r *Runner) prepare(j *Job, result *Result) error {
	tree, err := xmldoc.Parse(j.Document)
	if err != nil {
		return err
	}
	if r.key == nil {
		r.key = ed25519.NewKeyFromSeed(j.Seed[:])
	}
	e := j.Envelope
	e.Body = Pack(j.Document)
	e.Signature = [64]byte(ed25519.Sign(r.key, signedPart(j.Network, &e)))
	result.Envelope, result.Outline = e, automaton.EncodeOutline(tree.Outline())
	return nil
}

// signedPart covers all of an envelope, and names its purpose and network so
// that the signature is worth nothing elsewhere.
func signedPart(network [32]byte, e *wire.Envelope) []byte {
	body := sha256.Sum256(e.Body)
	part := append([]byte("pathcast publication\x00"), network[:]...)
	part = binary.BigEndian.AppendUint64(part, e.Number)
	part = binary.BigEndian.AppendUint64(part, uint64(e.PublishedMS))
	return append(append(part, body[:]...), e.Name...)
}

// match returns the document if a query matched it, or might have.
func (r *Runner) match(j *Job, result *Result) ([]byte, error) {
	document, err := Unpack(j.Envelope.Body)
	if err != nil {
		return nil, err
	}
	tree, err := xmldoc.Parse(document)
	if err != nil {
		return nil, err
	}
	if j.Set != nil {
		result.Matched, result.OverBudget = r.sets[j.Set.Name].match(tree)
	}
	for i, q := range j.Queries {
		query := r.compile(q)
		if query == nil {
			continue
		}
		if matches, err := query.Match(tree); err != nil {
			result.OverBudget = append(result.OverBudget, i)
		} else if matches {
			result.Matched = append(result.Matched, i)
		}
	}
	if len(result.Matched)+len(result.OverBudget) == 0 {
		return nil, nil
	}
	return document, nil
}

// compile returns nil for a malformed query, which only a faulty peer sends.
func (r *Runner) compile(q wire.Query) *xpath.Query {
	key := q.Key()
	query, known := r.compiled[key]
	if !known {
		if len(r.compiled) >= maxCompiled {
			clear(r.compiled)
		}
		query, _ = xpath.Compile(q.Text, q.Bindings())
		r.compiled[key] = query
	}
	return query
}
