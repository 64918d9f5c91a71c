package peer

import (
	"testing"
	"time"

	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/servertest"
)

func TestTheTimeOfDayIsTheServers(t *testing.T) {
	t.Parallel()
	netns.Require(t)
	server := servertest.Start(t)
	server.Stop()
	p, box := opened(t, Config{Link: server.URL}), newMailbox()
	setClock := func(days int) {
		p.input(func() { p.clock.read = func() time.Time { return time.Now().AddDate(0, 0, days) } })
	}
	stampError := func() time.Duration {
		publish(t, p, "now", "<a/>")
		return time.Since(box.expect(t, "now").Published).Abs()
	}

	setClock(-400)
	server.Restart()
	subscribe(t, p, "/a", box.handle)
	if off := stampError(); off > patience {
		t.Fatalf("the first document is %v off", off)
	}
	setClock(40)
	for ctx := patient(t); stampError() > patience; {
		check(t, ctx.Err())
	}
}

func TestAClockTellsOfLeapsOnly(t *testing.T) {
	now := time.Now()
	c := clock{read: func() time.Time { return now }}
	for _, step := range []struct {
		by    time.Duration
		leapt bool
	}{{0, false}, {time.Second, false}, {time.Minute, false}, {time.Hour, true}, {time.Second, false}, {-time.Hour, true}} {
		now = now.Add(step.by)
		if _, leapt := c.step(); leapt != step.leapt {
			t.Errorf("after %v, leapt = %v", step.by, leapt)
		}
	}
}
