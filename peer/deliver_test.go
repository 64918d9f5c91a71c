package peer

import (
	"context"
	"errors"
	"testing"
)

var errHandler = errors.New("the handler failed")

// receive returns the next entry that Receive offers.
func receive(t *testing.T, p *Peer) Notification {
	t.Helper()
	ctx, cancel := context.WithCancel(patient(t))
	defer cancel()
	box := newMailbox()
	check(t, p.Receive(ctx, func(n Notification) error {
		cancel()
		return box.handle(n)
	}))
	equal(t, len(box), "1")
	return <-box
}

func TestANotificationWaitsForAHandlerThatSucceeds(t *testing.T) {
	t.Parallel()
	p, box := joined(t, Config{Link: newNetwork(t)}), newMailbox()
	subscribe(t, p, "/a", nil)
	publish(t, p, "first", "<a/>")
	publish(t, p, "second", "<a/>")
	failure := errHandler
	subscribe(t, p, "/a", func(n Notification) (err error) {
		box <- n
		err, failure = failure, nil
		return err
	})
	box.expect(t, "first", "first", "second")
}

func TestAStuckHandlerHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	p, box := joined(t, Config{Link: newNetwork(t)}), newMailbox()
	subscribe(t, p, "/*", func(Notification) error {
		<-t.Context().Done()
		return nil
	})
	subscribe(t, p, "/a", box.handle)
	publish(t, p, "first", "<a/>")
	publish(t, p, "second", "<a/>")
	equal(t, box.expect(t, "first", "second").Matched, "[/* /a]")
}

func TestAHandlerMayPublish(t *testing.T) {
	t.Parallel()
	p, box := joined(t, Config{Link: newNetwork(t)}), newMailbox()
	subscribe(t, p, "/pong", box.handle)
	subscribe(t, p, "/ping", func(Notification) error {
		_, err := p.Publish(t.Context(), Document{Name: "pong", Bytes: []byte("<pong/>")})
		return err
	})
	publish(t, p, "ping", "<ping/>")
	box.expect(t, "pong")
}

func TestTheLastHandlerToCancelEndsTheSubscription(t *testing.T) {
	t.Parallel()
	p, one, other := joined(t, Config{Link: newNetwork(t)}), newMailbox(), newMailbox()
	first, second := subscribe(t, p, "/a", one.handle), subscribe(t, p, "/a", other.handle)
	equal(t, len(p.Subscriptions()), "1")
	publish(t, p, "both", "<a/>")
	one.expect(t, "both")
	other.expect(t, "both")

	check(t, first.Cancel(patient(t)))
	publish(t, p, "second only", "<a/>")
	other.expect(t, "second only")

	check(t, second.Cancel(patient(t)))
	equal(t, publish(t, p, "nobody", "<a/>"), "0 delivered, 0 stored")
	equal(t, len(one)+len(other)+len(p.Subscriptions()), "0")
	wantCode(t, second.Wait(patient(t)), CodeNotFound)
}

func TestReceiveOffersEachEntryUntilItIsHandled(t *testing.T) {
	t.Parallel()
	p := joined(t, Config{Link: newNetwork(t)})
	subscribe(t, p, "/a", nil)
	subscribe(t, p, "/a/b", nil)
	dropped := subscribe(t, p, "//b", nil)
	publish(t, p, "all three", "<a><b/></a>")
	publish(t, p, "no longer wanted", "<b/>")
	publish(t, p, "last", "<a/>")
	check(t, dropped.Cancel(patient(t)))

	err := p.Receive(patient(t), func(Notification) error {
		wantCode(t, p.Receive(patient(t), nil), CodeInUse)
		return errHandler
	})
	if !errors.Is(err, errHandler) {
		t.Fatalf("got %v", err)
	}
	equal(t, receive(t, p).Matched, "[/a /a/b]")
	equal(t, receive(t, p).Name, "last")
}
