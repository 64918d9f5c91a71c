package sim

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var questions = map[string]func(*script, []string) string{
	"vouchers":    func(s *script, _ []string) string { return s.those(vouches) },
	"all-vouch":   func(s *script, _ []string) string { return yesNo(s.those(vouches) == s.those((*node).awake)) },
	"vouches":     func(s *script, args []string) string { return yesNo(vouches(s.peer(args[0]))) },
	"active":      func(s *script, args []string) string { return yesNo(s.peer(args[0]).account.unanswered() == 0) },
	"copies":      (*script).copies,
	"mail":        (*script).mail,
	"bodies":      (*script).bodies,
	"receipt":     (*script).receipt,
	"inbox":       (*script).inbox,
	"in-order":    (*script).inOrder,
	"verdict":     (*script).verdict,
	"kept":        (*script).kept,
	"found":       (*script).found,
	"holds-under": (*script).holdsUnder,
}

func vouches(n *node) bool { return n.awake() && n.process.core.Vouched().Contains(scriptKey) }

func yesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func (s *script) those(qualifies func(*node) bool) string {
	var names []string
	for _, n := range s.peers {
		if !n.dead && qualifies(n) {
			names = append(names, n.name)
		}
	}
	return cmp.Or(strings.Join(names, " "), "nobody")
}

func (s *script) disksWith(r *record) string {
	return s.those(func(n *node) bool { held := r.on(n); return held != nil && held.kept() && !held.tombstone })
}

// copies names the disks that have a peer's subscription.
func (s *script) copies(args []string) string {
	return s.disksWith(s.peer(args[0]).account.subscriptions[0].own[0])
}

// mail names the disks that have a document as mail for a peer.
func (s *script) mail(args []string) string {
	return s.disksWith(s.check.records.named(mailName(s.publication(args[1]).debtTo(s.peer(args[0])))))
}

// kept names the peers that have a document in their history.
func (s *script) kept(args []string) string {
	return s.those(func(n *node) bool {
		return s.publication(args[0]).keptBy(func(holder *node) bool { return holder == n })
	})
}

// bodies counts the copies of a document on one disk.
func (s *script) bodies(args []string) string {
	count := 0
	for _, value := range s.peer(args[0]).disk.values {
		count += bytes.Count(value, s.publication(args[1]).document.packed)
	}
	return strconv.Itoa(count)
}

func (s *script) receipt(args []string) string {
	p := s.published[args[0]]
	switch {
	case p == nil:
		return "refused"
	case !p.finished():
		return "pending"
	case p.receipt.Alone:
		return fmt.Sprintf("%d delivered, %d stored, alone", p.receipt.Delivered, p.receipt.Stored)
	}
	return fmt.Sprintf("%d delivered, %d stored", p.receipt.Delivered, p.receipt.Stored)
}

// inbox lists what a peer has got, in order. A name that repeats is given once.
func (s *script) inbox(args []string) string {
	var names []string
	for _, d := range s.peer(args[0]).account.inbox {
		switch {
		case d == nil:
			names = append(names, "(gap)")
		case d.late:
			names = append(names, d.publication.document.Name+"(late)")
		default:
			names = append(names, d.publication.document.Name)
		}
	}
	return cmp.Or(strings.Join(slices.Compact(names), " "), "empty")
}

// inOrder says whether a peer has got all that was published, in that order.
func (s *script) inOrder(args []string) string {
	return yesNo(slices.EqualFunc(s.peer(args[0]).account.inbox, s.check.publications, func(d *debt, p *publication) bool {
		return d != nil && d.publication == p
	}))
}

// verdict ends the run. If the checker has found the words that it is given, it says just "broken".
func (s *script) verdict(words []string) string {
	var result Result
	for _, n := range s.peers {
		n.dead = n.dead || n.process == nil
	}
	s.concluded = true
	s.conclude(s.t.Context(), &result)
	return summary(result, words)
}

func summary(result Result, words []string) string {
	switch {
	case result.Violations > 0 && strings.Contains(strings.Join(result.Findings, "\n"), strings.Join(words, " ")):
		return "broken"
	case result.Violations > 0:
		return result.Findings[0]
	}
	return "kept"
}
