package turn_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/core/turn/turntest"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
)

func writes(t *testing.T, count int, d *turntest.Driver) {
	t.Helper()
	turntest.Exactly(t, count, turntest.Take[turn.Write](d))
}

func TestAfterWriteWaitsForTheWriteThatHasItsChanges(t *testing.T) {
	d, done := turntest.New(t, ring.ID{1}), ""
	d.AfterWrite(func() { done += "0" })
	d.Save("a", []byte{1})
	writes(t, 1, d)
	d.AfterWrite(func() { done += "a" })
	d.Save("b", []byte{2})
	d.AfterWrite(func() { done += "b" })
	writes(t, 0, d)
	for _, want := range []string{"0", "0a", "0ab"} {
		if done != want {
			t.Fatalf("done %q, want %q", done, want)
		}
		d.Written(nil)
		turntest.Take[turn.Write](d)
	}
}

func TestFailedWriteIsRepeatedWithWhatHasChangedSince(t *testing.T) {
	d, done := turntest.New(t, ring.ID{1}), false
	d.Save("kept", []byte("old"))
	d.Save("changed", []byte("old"))
	d.AfterWrite(func() { done = true })
	writes(t, 1, d)
	d.Save("changed", []byte("new"))
	d.Written(errors.New("full"))
	if writes(t, 0, d); done || !errors.Is(d.Writable(), turn.ErrStorage) {
		t.Fatalf("done is %t, and the error %v", done, d.Writable())
	}
	d.Pass(time.Second)
	d.Work()
	stored := d.Stored()
	if !done || d.Writable() != nil || string(stored[0].Value)+string(stored[2].Value) != "newold" {
		t.Errorf("done is %t, and the disk has %q", done, stored)
	}
}

func TestNumbersRiseAcrossRunsAndAClockThatGoesBack(t *testing.T) {
	d := turntest.New(t, ring.ID{1})
	before := d.NewNumber()
	d.Save("any", []byte{1})
	d.Work()
	d.Pass(-time.Hour)
	if d.Crash(); d.NewNumber() <= before {
		t.Error("a number was used again")
	}
}

func TestEventsGoBeforeMessages(t *testing.T) {
	d := turntest.New(t, ring.ID{1})
	d.Enqueue("first message")
	d.Enqueue("second message")
	var order []turn.Event
	for e := d.Next(); e != nil; e = d.Next() {
		if order = append(order, e); e == "first message" {
			d.Raise("what it led to")
		}
	}
	if got := fmt.Sprint(order); got != "[first message what it led to second message]" {
		t.Error(got)
	}
}

func TestFailedJobRunsAgainAfterAWait(t *testing.T) {
	d, results := turntest.New(t, ring.ID{1}), 0
	d.Run(job.Job{Kind: job.Decide}, func(job.Result) { results++ })
	d.Finished(job.Result{ID: turntest.Take[turn.Run](d)[0].Job.ID, Failed: true})
	for _, want := range []int{0, 1, 1} {
		d.Tick()
		if d.Work(); results != want {
			t.Fatalf("%d results, want %d", results, want)
		}
		d.Pass(turn.FirstWait)
	}
}

func TestTimeOfDayIsTheServersInLaterRunsToo(t *testing.T) {
	d := turntest.New(t, ring.ID{1})
	own := time.UnixMilli(d.WallMS())
	if d.Synchronise(own.Add(-time.Second), own.Add(time.Minute)); d.WallMS() != own.UnixMilli() {
		t.Error("a clock that may be right was corrected")
	}
	servers := own.AddDate(0, 0, -40)
	d.Synchronise(servers.Add(-time.Second), servers.Add(time.Second))
	d.Work()
	if d.Crash(); d.WallMS() != servers.UnixMilli() || d.Now() != 0 {
		t.Errorf("it is %v, after %v", time.UnixMilli(d.WallMS()), d.Now())
	}
}
