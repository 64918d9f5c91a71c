package cli

import (
	"fmt"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
)

func TestAKilledSubscriberGetsWhatWasPublishedMeanwhile(t *testing.T) {
	n := newNetwork(t)
	n.subscribe("/other") // an ordinary member, and no keeper
	n.subscribe("--data", "d", "/a").Kill()
	n.write("1.xml", "<a/>")
	n.write("2.xml", "<a/>")
	for _, receipt := range n.prints(n.run(0, "publish", "--json", "1.xml", "2.xml"), "1.xml", "2.xml") {
		n.counts(receipt, 0, 1)
	}
	returned := n.subscribe("--data", "d")
	n.prints(returned, "1.xml", "2.xml")
	n.counts(n.publish("3.xml", "<a/>"), 1, 0)
	n.prints(returned, "1.xml", "2.xml", "3.xml")
}

func TestSubscriptionsAndMailOutliveEveryPeer(t *testing.T) {
	n := newNetwork(t)
	member := n.subscribe("--data", "member", "/other")
	n.interrupt(n.subscribe("--data", "d", "/a"))
	n.counts(n.publish("before.xml", "<a/>", "--data", "publisher"), 0, 1)
	member.Kill()

	n.subscribe("--data", "member")
	n.counts(n.publish("after.xml", "<a/>", "--data", "publisher"), 0, 1)
	n.prints(n.subscribe("--data", "d"), "before.xml", "after.xml")
}

func TestAKeeperTakesThePublishWhenTwentyPeersDie(t *testing.T) {
	n := newNetwork(t)
	n.keeper("--data", "keeper")
	subscribers := make([]*browsertest.Process, 20)
	var children strings.Builder
	for i := range subscribers {
		subscribers[i] = n.subscribe("--data", fmt.Sprint(i), fmt.Sprintf("/a/b%d", i))
		fmt.Fprintf(&children, "<b%d/>", i)
	}
	for _, subscriber := range subscribers {
		subscriber.Kill()
	}
	n.counts(n.publish("a.xml", "<a>"+children.String()+"</a>"), 0, len(subscribers))
	for i := range subscribers {
		subscribers[i] = n.start("subscribe", "--json", "--data", fmt.Sprint(i))
	}
	for _, subscriber := range subscribers {
		n.prints(subscriber, "a.xml")
	}
}
