package job

import (
	"cmp"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer/internal/ring"
)

// A member is one of a job's queries.
type member struct {
	index int // in its Queries, or of the change that added it to its Set
	owner ring.ID
	query *xpath.Query
}

func byIndex(a, b member) int { return cmp.Compare(a.index, b.index) }

func (j *Job) allow(tree *xmldoc.Document) *xpath.Allowance {
	if j.Patient {
		return xpath.Ample(tree)
	}
	return xpath.Brief(tree)
}

// decide fills in a result's queries, and returns those that match. Work is allowed by
// owner, so that what one owner's queries cost never leaves another's undecided.
func (r *Runner) decide(j *Job, tree *xmldoc.Document, result *Result) []member {
	matched, open := r.candidates(j, tree)
	oneIsEnough := j.Kind == Decide
	allowances, settled := map[ring.ID]*xpath.Allowance{}, map[ring.ID]bool{}
	for _, m := range matched {
		settled[m.owner] = oneIsEnough
	}
	sorting.Stable(open, byIndex) // so that every runner spends an allowance alike
	for _, m := range open {
		if settled[m.owner] {
			continue
		}
		if allowances[m.owner] == nil {
			allowances[m.owner] = j.allow(tree)
		}
		if matches, err := allowances[m.owner].Match(m.query); err != nil {
			result.OverBudget, settled[m.owner] = append(result.OverBudget, m.index), !j.Patient
		} else if matches {
			matched, settled[m.owner] = append(matched, m), oneIsEnough
		}
	}
	sorting.Stable(matched, byIndex)
	for _, m := range matched {
		result.Matched = append(result.Matched, m.index)
	}
	return matched
}

// candidates returns the queries that an automaton finds to match, and those that are left to evaluate.
func (r *Runner) candidates(j *Job, tree *xmldoc.Document) (matched, open []member) {
	if j.Set != nil {
		return r.sets[j.Set.Name].sift(tree)
	}
	for i, q := range j.Queries {
		m := member{index: i, query: r.compile(q)}
		if i < len(j.Owners) {
			m.owner = j.Owners[i]
		}
		if m.query != nil {
			open = append(open, m)
		}
	}
	return nil, open
}
