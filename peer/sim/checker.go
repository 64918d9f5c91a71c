package sim

import (
	"fmt"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// The figures of the promise. The checker has its own, so that a core that changes one is caught.
const (
	holdersOfAKey    = 4
	keptDays         = 7
	subscriptionDays = 30
)

// A checker stands outside the peers. It sees what the world does to them, the
// frames that they send and the entries that they write. What a peer says is
// held against it, and never excuses it.
//
//   - What is owed, and to whom: subscription, publication, oracle.
//   - What is so: sides for who can reach whom, record and document for which disk has what,
//     read by way of stored and wiretap.
//   - What must hold as the run goes: acknowledgement, vouching, knowing, arrival.
//   - What must hold at its end: verdict.
type checker struct {
	world   *world
	oracle  *oracle
	sides   sides
	records recordIndex
	wiretap wiretap

	publications []*publication
	byID         map[core.PublicationID]*publication
	byTag        map[wire.Tag]*publication
	owed         []*debt        // with a receipt, and not yet met
	matching     []*publication // their recipients are not fixed yet
	unpublished  int            // documents that the scenario has yet to publish

	latencies []millis
	tally     Result
	found     map[string]bool
}

func newChecker(w *world, answers *oracle) checker {
	return checker{
		world: w, oracle: answers,
		sides:   sides{world: w, absences: map[*node][]span{}},
		records: recordIndex{byName: map[recordName]*record{}, byKey: map[ring.ID][]*record{}},
		wiretap: wiretap{puts: map[ticket]request{}, copies: map[ticket]request{}},
		byID:    map[core.PublicationID]*publication{},
		byTag:   map[wire.Tag]*publication{},
		found:   map[string]bool{},
	}
}

const maxFindings = 20

// violate counts a breach once, however often it is seen.
func (c *checker) violate(format string, args ...any) {
	finding := fmt.Sprintf(format, args...)
	if c.found[finding] {
		return
	}
	c.found[finding] = true
	c.world.logf("VIOLATION: %s", finding)
	c.tally.Violations++
	if len(c.tally.Findings) < maxFindings {
		c.tally.Findings = append(c.tally.Findings, finding)
	}
}

func (c *checker) everySecond() {
	if a, b := c.sides.review(); a != nil {
		c.violate("%v and %v have not met, though both have reached the server for %v", a, b, meetingTime)
	}
	for _, p := range c.matching {
		c.lookForUnknown(p)
	}
	c.auditSome()
	c.checkCatchingUp()
}

// started squares the books with what a peer finds on its disk. A crash may
// undo only what had not been acknowledged.
func (c *checker) started(n *node) {
	c.squareSubscriptions(n)
	c.squareOutbox(n)
	n.introduced = false
	c.sides.returned(n)
}

// paused takes a peer that has stopped working, for whatever reason.
func (c *checker) paused(n *node) {
	n.process.audit = audit{}
	c.sides.left(n)
}

// resumed takes a peer that has woken, or whose disk works again.
func (c *checker) resumed(n *node) {
	c.sides.returned(n)
	c.checkVouching(n.process)
}
