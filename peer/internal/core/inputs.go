package core

import (
	"time"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// The driver's answers. Each is described where it leads.

func (c *Core) Written(err error) {
	if err == nil && !c.Removed() {
		c.overlay.StepIn()
	}
	c.turn.Written(err)
	c.process()
}

func (c *Core) Finished(result job.Result) {
	c.turn.Finished(result)
	c.process()
}

func (c *Core) Loaded(id uint64, values [][]byte) {
	c.turn.Loaded(id, values)
	c.process()
}

func (c *Core) Described(id LinkID, description []byte) {
	c.mesh.Described(id, description)
	c.process()
}

func (c *Core) LinkOpened(id LinkID) {
	if c.mesh.LinkOpened(id); c.group != nil {
		c.group.Opened(id)
	}
	c.process()
}

func (c *Core) LinkClosed(id LinkID) {
	c.mesh.LinkClosed(id)
	c.process()
}

func (c *Core) Received(id LinkID, frame []byte) {
	if c.group == nil || c.group.Admits(id, frame) {
		c.mesh.Received(id, frame)
	}
	c.process()
}

func (c *Core) Signalled(from ring.ID, frame []byte) {
	c.mesh.Signalled(from, frame)
	c.process()
}

func (c *Core) Introduced(members []ring.ID) {
	c.overlay.Introduced(members)
	c.process()
}

func (c *Core) HubLost() {
	c.overlay.HubLost()
	c.process()
}

func (c *Core) Synchronise(earliest, latest time.Time) { c.turn.Synchronise(earliest, latest) }

// The user's calls.

func (c *Core) Adopt(entry wire.InboxEntry, packed []byte) uint64 { return c.post.Adopt(entry, packed) }

func (c *Core) Subscribe(query wire.Query, past time.Duration) (SubscriptionID, error) {
	if c.Removed() {
		return 0, ErrRemoved
	}
	return c.match.Subscribe(query, past)
}

func (c *Core) Unsubscribe(id SubscriptionID) bool { return c.match.Unsubscribe(id) }
func (c *Core) Retire(id SubscriptionID) bool      { return c.match.Retire(id) }
func (c *Core) Survey() SurveyID                   { return c.match.Survey() }

func (c *Core) Publish(name string, document []byte, facts wire.Facts, mode Mode) (PublicationID, error) {
	if err := c.sign(&facts); err != nil {
		return PublicationID{}, err
	}
	return c.post.Publish(name, document, facts, mode)
}

func (c *Core) Search(asked wire.Search, here bool) (SearchID, error) {
	return c.history.Search(asked, here)
}

func (c *Core) More(id SearchID)      { c.history.More(id) }
func (c *Core) EndSearch(id SearchID) { c.history.EndSearch(id) }
func (c *Core) Catalogue() SearchID   { return c.history.Catalogue() }

func (c *Core) NewNumber() uint64            { return c.turn.NewNumber() }
func (c *Core) Keepers() []ring.ID           { return c.bell.Keepers() }
func (c *Core) DropPush(subscription []byte) { c.bell.Drop(subscription) }

func (c *Core) Enrol(keeper ring.ID, number uint64, subscription []byte) {
	c.bell.Enrol(keeper, number, subscription)
}
