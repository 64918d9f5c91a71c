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
		var tree *xmldoc.Document
		if _, tree, err = parse(j.Envelope.Body, j.Meta); err == nil {
			r.match(&j, tree, &result)
		}
	case Open:
		err = r.open(&j, &result)
	case Sift:
		r.sift(&j, &result)
	case Prune:
		r.prune(&j, &result)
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

func (r *Runner) match(j *Job, tree *xmldoc.Document, result *Result) {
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
