package sim

import "slices"

// An excuse is a reason for which the promise does not cover a miss.
type excuse uint8

const (
	unexcused excuse = iota
	wasAlone
	wasParted
	hadNoCopy
	mailWasLost
)

func (e *Excused) count(reason excuse) {
	*[]*int{wasAlone: &e.Alone, wasParted: &e.Partition, hadNoCopy: &e.NoCopy, mailWasLost: &e.MailLost}[reason]++
}

// lookForExcuses notes the subscribers that a publisher cannot know of just
// now. It has to look while that is so, and does until the recipients are fixed.
func (c *checker) lookForExcuses(p *publication) {
	s := c.sides.reach(p.publisher)
	if s == nil {
		return
	}
	company := func(n *node) bool { return n != p.publisher && n.side == s }
	alone := !slices.ContainsFunc(c.world.nodes, company)
	if !slices.ContainsFunc(c.world.nodes, func(n *node) bool { return company(n) && n.settled() }) {
		p.lonely = p.lonely || p.publisher.process.hearsHub()
	}

	// A peer with nobody to tell has nothing to wait for.
	heard := func(n *node) bool {
		return n.settledOn(s, c.world.now) || n == p.publisher && alone && s.merging == never
	}
	elsewhere := func(n *node) bool { return n.side != nil && n.side != s }
	for _, d := range p.debts {
		switch {
		case d.excuse != unexcused || c.knownTo(d, heard):
		case alone:
			d.excuse = wasAlone
		case c.knownTo(d, func(n *node) bool { return heard(n) || elsewhere(n) }):
			d.excuse = wasParted
		default:
			d.excuse = hadNoCopy
		}
	}
}

// knownTo reports whether some peers could tell a publisher of a debt: the
// subscriber is among them, or their disks have all records of a subscription.
func (c *checker) knownTo(d *debt, among func(*node) bool) bool {
	if among(d.subscriber) {
		return true
	}
	today := c.world.today()
	lacking := func(r *record) bool {
		return !r.anywhere(func(held replica) bool { return among(held.holder) && !held.expiredOn(today) })
	}
	return slices.ContainsFunc(d.subscriptions, func(s *subscription) bool {
		return s.wanted() && !slices.ContainsFunc(s.transitions, lacking) && !slices.ContainsFunc(s.own, lacking)
	})
}

// excuseForGap judges a subscriber that gives up on a document. It may if the
// mail was stored, and no disk within its reach has it.
func (c *checker) excuseForGap(d *debt) excuse {
	mail, s := c.records.named(mailName(d)), d.subscriber.side
	on := func(suits func(*node) bool) bool {
		return mail.anywhere(func(held replica) bool { return suits(held.holder) })
	}
	switch {
	case len(mail.replicas) == 0:
		return unexcused
	case d.mailDeleted || c.mailHasLapsed(d):
		return mailWasLost
	case on(func(n *node) bool { return n == d.subscriber || n.settledOn(s, c.world.now) }):
		return unexcused
	case on(func(n *node) bool { return n.side != nil && n.side != s }):
		return wasParted
	}
	return mailWasLost
}

func (c *checker) mailHasLapsed(d *debt) bool {
	return c.world.date().Sub(d.publication.made.date) > (mailDays * day).duration()
}

// excuseAtTheEnd judges a miss once all that live are together. Mail may be
// gone without a gap only with the disks that had it, or with its time; and a
// subscriber that was away for all that time must have been told so.
func (c *checker) excuseAtTheEnd(d *debt) excuse {
	if !d.addressed || d.excuse != unexcused {
		return d.excuse
	}
	mail := c.records.named(mailName(d))
	switch {
	case c.mailHasLapsed(d) && (d.inGap || !c.awayForAllOfMail(d)):
		return mailWasLost
	case d.inGap || d.mailDeleted || mail.anywhere(func(held replica) bool { return !held.holder.dead }):
		return unexcused
	case mail.anywhere(func(replica) bool { return true }):
		return mailWasLost
	}
	return unexcused
}

func (c *checker) awayForAllOfMail(d *debt) bool {
	made := d.publication.made
	return slices.ContainsFunc(c.sides.absences[d.subscriber], func(away span) bool {
		return away.from <= made.at && away.until != never && c.world.dateAt(away.until).Sub(made.date) > (mailDays*day).duration()
	})
}
