package peer

import "fmt"

// A transient subscription is stored like any other, with a mark, so that a later run can cancel what a crash has left.
const transientPrefix = "transient/"

func transientKey(subscription uint64) string {
	return fmt.Sprintf("%s%016x", transientPrefix, subscription)
}

func (p *Peer) setTransient(s *subscription, transient bool) {
	if s.transient == transient {
		return
	}
	var mark []byte
	if s.transient = transient; transient {
		mark = []byte{1}
	}
	p.writes.put(transientKey(s.id), mark)
}

func (p *Peer) restoreTransient() error {
	stored, err := p.store.Scan(transientPrefix)
	marked := map[string]bool{}
	for _, e := range stored {
		marked[e.Key] = true
	}
	for id, s := range p.subscriptions {
		s.transient = marked[transientKey(id)]
	}
	return err
}

func (p *Peer) endTransient() (ending []*drop) {
	for _, s := range p.sortedSubscriptions() {
		if s.transient {
			p.end(s)
			ending = append(ending, p.dropping[s.id])
		}
	}
	return ending
}
