package replica

import (
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/turn/turntest"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

func TestNewcomerVouchesOnlyWhenEveryHolderHasAnswered(t *testing.T) {
	f := newFixture(t, ring.Whole())
	f.answerCompare(right)
	f.wantAnswers(false)
	f.answerCompare(left, f.record(self))
	if f.wantAnswers(true); len(f.At(self)) != 1 {
		t.Error("it lacks what the second had")
	}
}

func TestComparisonStartsAnewIfAHolderGoesUnheard(t *testing.T) {
	f := newFixture(t, ring.Whole())
	f.answerCompare(right)
	sent[*wire.Compare](f, 1)
	f.drop(left) // it may have completed a write that reached the other after its answer
	f.wantAnswers(false)
	f.answerCompare(right)
	f.wantAnswers(true)
}

func TestKeysThatNobodyVouchesForAreRecalled(t *testing.T) {
	f := newFixture(t, nil)
	f.Register(func(ring.Arcs) []wire.Record { return []wire.Record{f.record(left)} })
	f.answerCompare(right)
	f.answerCompare(left)
	f.wantAnswers(false)
	f.Handle(overlay.RecallEnded{Number: f.below.recall + 1})
	f.wantAnswers(false)
	f.Handle(overlay.RecallEnded{Number: f.below.recall})
	if f.wantAnswers(true); len(f.At(left)) != 1 {
		t.Error("it lacks its own record")
	}
}

func TestLeaseThatHasEndedIsNotRenewedByALateWord(t *testing.T) {
	f := newVouching(t)
	f.d.Pass(overlay.LeaseTime)
	f.Handle(overlay.Counted{At: f.d.Now()})
	f.d.Pass(overlay.LeaseTime)
	f.wantAnswers(true)
	f.d.Pass(time.Millisecond)
	f.wantAnswers(false)
	f.Handle(overlay.Counted{At: f.d.Now()})
	f.wantAnswers(false)
}

func TestWriteIsAcknowledgedOnlyWhenEveryDiskHasIt(t *testing.T) {
	for last := range 3 {
		f := newVouching(t)
		f.OnPut(&wire.Put{Writes: []wire.Write{{Record: f.record(self)}}})
		steps := []func(){f.d.Work}
		for _, m := range sent[*wire.Copy](f, 2) {
			steps = append(steps, func() { f.OnCopyAck(&wire.CopyAck{Ticket: m.Ticket}) })
		}
		for i := range steps {
			sent[*wire.PutAck](f, 0)
			steps[(last+1+i)%3]()
		}
		sent[*wire.PutAck](f, 1)
	}
}

func TestWriteWaitsForASilentHolderUntilItIsDropped(t *testing.T) {
	f := newVouching(t)
	f.OnPut(&wire.Put{Writes: []wire.Write{{Record: f.record(self)}}})
	f.d.Work()
	f.OnCopyAck(&wire.CopyAck{Ticket: sent[*wire.Copy](f, 2)[0].Ticket})
	f.d.Pass(4 * time.Second)
	f.Tick()
	silent := sent[*wire.Copy](f, 1)[0].To
	sent[*wire.PutAck](f, 0)
	f.drop(silent)
	sent[*wire.PutAck](f, 1)
}

func TestCopyIsAcknowledgedFromTheDiskAndOutlivesTheRun(t *testing.T) {
	f := newVouching(t)
	f.OnCopy(&wire.Copy{From: left, Records: []wire.Record{f.record(self)}})
	sent[*wire.CopyAck](f, 0)
	f.d.Work()
	sent[*wire.CopyAck](f, 1)
	f.d.Crash()
	if next, err := New(f.d.Turn, f.below, Config{Notary: f.notary}, f.d.Stored()); err != nil || len(next.At(self)) != 1 || !next.Inheriting() {
		t.Errorf("the next run lacks it: %v", err)
	}
}

func TestPutIsRepeatedUntilItIsAcknowledged(t *testing.T) {
	f, done := newVouching(t), 0
	for range 2 {
		f.Put([]wire.Record{f.record(left)}, func() { done++ })
	}
	writes := turntest.Exactly(t, 1, sent[*wire.Put](f, 1)[0].Writes)
	f.d.Pass(4 * time.Second)
	f.Tick()
	sent[*wire.Put](f, 1)
	if f.OnPutAck(&wire.PutAck{Tickets: []uint64{writes[0].Ticket}}); done != 2 {
		t.Errorf("%d of the callers have heard", done)
	}
}

func TestKeeperIsSentOnlyWhatThisPeerIsNearestTo(t *testing.T) {
	f := newVouching(t)
	f.OnCopy(&wire.Copy{Records: []wire.Record{f.record(self), f.record(left)}})
	f.below.keepers = []*overlay.Keeper{{ID: ring.ID{1}}}
	if m := sent[*wire.Copy](f, 1)[0]; len(m.Records) != 1 || m.Records[0].Key != self {
		t.Errorf("it was sent %+v", m)
	}
}

func TestWhatMayComeFromAnotherRingIsHandedOnToAllItsHolders(t *testing.T) {
	for _, parted := range []bool{false, true} {
		f, far := newVouching(t), ring.ID{self[0] + 0x80}
		f.OnCopy(&wire.Copy{Records: []wire.Record{f.record(far)}})
		if parted {
			f.Handle(overlay.Interrupted{})
		}
		for i := range byte(replicas) { // they push this peer out before it has compared with anybody
			f.below.neighbours = append(f.below.neighbours, &overlay.Neighbour{Contact: &mesh.Contact{ID: ring.ID{far[0], i + 1}}, Session: 1})
		}
		slices.SortFunc(f.below.neighbours, func(a, b *overlay.Neighbour) int { return a.ID.Minus(self).Compare(b.ID.Minus(self)) })
		f.Handle(overlay.LeavesChanged{})
		f.d.Pass(handOnDelay)
		f.Tick()
		if write := sent[*wire.Put](f, 1)[0].Writes[0]; write.Brief == parted {
			t.Errorf("having been apart (%t), it takes one holder's word: %t", parted, write.Brief)
		}
	}
}

func TestWhatOnlyAReturningPeerHasIsWrittenToTheOtherHolders(t *testing.T) {
	f := newFixture(t, ring.Whole())
	known, brought, refused := f.record(self), f.record(left), f.record(right)
	refused.Kind = wire.Tombstone // and has no proof
	f.answerCompare(right, known)
	f.neighbour(left).Vouched = nil
	f.answerCompare(left, known, brought, refused)
	if writes := sent[*wire.Put](f, 1)[0].Writes; len(writes) != 1 || writes[0].Record.Key != brought.Key {
		t.Errorf("it writes %+v", writes)
	}
}
