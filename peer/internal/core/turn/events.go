package turn

// An Event is news from a layer for those above it. No layer calls upwards, so
// none finds its own state changed when a call to a lower one returns.
type Event any

// Raise queues news of something that has happened.
func (t *Turn) Raise(e Event) { t.events.push(e) }

// Enqueue queues a message for this peer, from another or from itself.
func (t *Turn) Enqueue(message Event) { t.messages.push(message) }

// NextEvent returns the oldest event that was raised, or nil.
func (t *Turn) NextEvent() Event { return t.events.pop() }

// Next returns the oldest event or else the oldest message, or nil. So every
// layer has heard all that one message led to before the next is served.
func (t *Turn) Next() Event {
	if e := t.events.pop(); e != nil {
		return e
	}
	return t.messages.pop()
}

// MarkDue has the layers' Advance methods run before the turn ends. They do
// once, for all of a turn's inputs, the work that each has only made due.
func (t *Turn) MarkDue() { t.due = true }

// TakeDue reports whether MarkDue was called since the last TakeDue.
func (t *Turn) TakeDue() (due bool) {
	due, t.due = t.due, false
	return due
}

// A queue is emptied after each input, which bounds it.
type queue struct {
	items []Event
	head  int
}

func (q *queue) push(e Event) { q.items = append(q.items, e) }

func (q *queue) pop() (e Event) {
	if q.head == len(q.items) {
		q.items, q.head = q.items[:0], 0
		return nil
	}
	e, q.items[q.head] = q.items[q.head], nil
	q.head++
	return e
}
