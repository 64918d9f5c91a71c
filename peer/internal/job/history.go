package job

import (
	"slices"

	"example.com/pathcast/nfa"
	"example.com/pathcast/nfa/summary"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

// sift keeps the documents that cannot be read or soon decided here, for the asker to judge.
func (r *Runner) sift(j *Job, result *Result) {
	matcher := nfa.NewMatcher()
	for _, q := range j.Queries {
		if query := r.compile(q); query != nil {
			matcher.Add(query)
		}
	}
	for i := range j.Documents {
		if _, tree, err := parse(j.Documents[i].Body, j.Documents[i].Meta()); err != nil || mayMatch(matcher, tree) {
			result.Matched = append(result.Matched, i)
		}
	}
}

func mayMatch(matcher *nfa.Matcher, tree *xmldoc.Document) bool {
	matched, open := matcher.Sift(tree)
	allowance := xpath.Brief(tree)
	return len(matched) > 0 || slices.ContainsFunc(open, func(c nfa.Candidate) bool {
		matches, err := allowance.Match(c.Query)
		return matches || err != nil
	})
}

func (r *Runner) prune(j *Job, result *Result) {
	var needs []summary.Needs
	for _, q := range j.Queries {
		if query := r.compile(q); query != nil {
			needs = append(needs, summary.NeedsOf(query))
		}
	}
	mayMatch := summaryMayMatch
	if j.Kind == Choose {
		mayMatch = summary.CardMayMatch
	}
	for i, data := range j.Summaries {
		if mayMatch(data, needs) {
			result.Matched = append(result.Matched, i)
		}
	}
}

func summaryMayMatch(stored []byte, needs []summary.Needs) bool {
	s, err := summary.Unmarshal(stored)
	return err != nil || slices.ContainsFunc(needs, s.MayMatch)
}

// describe leaves blank the card of a document that cannot be read.
func describe(j *Job, result *Result) {
	result.Cards = make([][]byte, len(j.Documents))
	for i := range j.Documents {
		if _, tree, err := parse(j.Documents[i].Body, j.Documents[i].Meta()); err == nil {
			result.Cards[i] = summary.Card(tree)
		}
	}
}

// summarise stops at a document that cannot be read or does not fit.
func summarise(j *Job, result *Result) {
	s := new(summary.Summary)
	if len(j.Summaries) > 0 {
		var err error
		if s, err = summary.Unmarshal(j.Summaries[0]); err != nil {
			return
		}
	}
	for i := range j.Documents {
		if _, tree, err := parse(j.Documents[i].Body, j.Documents[i].Meta()); err != nil || !s.Add(tree) {
			break
		}
		result.Summarised++
	}
	result.Summary = s.Marshal()
}
