package job

import (
	"crypto/ed25519"
	"errors"

	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer/internal/wire"
)

// maxCompiled bounds the cache of other peers' queries.
const maxCompiled = wire.MaxSearchQueries + 1

// A Runner runs the jobs of one peer, one at a time. All that it keeps is caches.
type Runner struct {
	sets     map[uint8]*compiledSet
	compiled map[string]*xpath.Query
	key      ed25519.PrivateKey
	verifier Verifier
}

// NewRunner returns a Runner with empty caches.
func NewRunner() *Runner {
	return &Runner{sets: map[uint8]*compiledSet{}, compiled: map[string]*xpath.Query{}}
}

// Run does a job.
func (r *Runner) Run(j Job) Result {
	// Before anything else can go wrong: an Encoder sends each change only once.
	if j.Set != nil && !r.load(j.Set) {
		return Result{ID: j.ID, Failed: true}
	}
	result := Result{ID: j.ID}
	var err error
	switch j.Kind {
	case Prepare:
		err = r.prepare(&j, &result)
	case Decide:
		var tree *xmldoc.Document
		if _, tree, err = parse(j.Envelope.Body, j.Meta); err == nil {
			r.decide(&j, tree, &result)
		}
	case Open:
		err = r.open(&j, &result)
	case ReadWords:
		err = readWords(&j, &result)
	case Sift:
		r.sift(&j, &result)
	case Prune, Choose:
		r.prune(&j, &result)
	case Verify:
		r.verify(&j, &result)
	case Describe:
		describe(&j, &result)
	case Summarise:
		summarise(&j, &result)
	}
	if malformed, ok := errors.AsType[*xmldoc.Error](err); ok {
		result.Problem = &Problem{malformed.Line, malformed.Column, malformed.Cause, malformed.Limit}
	} else if err != nil {
		result.Problem = &Problem{Cause: err.Error()}
	}
	return result
}

// compile returns nil for a malformed query, which only a faulty peer sends.
func (r *Runner) compile(q wire.Query) *xpath.Query {
	key := q.Key()
	query, known := r.compiled[key]
	if !known {
		if len(r.compiled) >= maxCompiled {
			clear(r.compiled)
		}
		query, _ = q.Compile()
		r.compiled[key] = query
	}
	return query
}
