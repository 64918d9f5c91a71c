package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/pathcast/internal/codec/pagelink"
	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/internal/command/state"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/internal/command/watch"
	"example.com/pathcast/peer"
)

const (
	// leftoverPatience is how long a run waits for the next receipt that is not
	// its own. It outlasts the noticing of a subscriber that has died.
	leftoverPatience = 15 * time.Second
	maxFinishers     = 4 // peers that finish other seats' outboxes at once
)

// A stay is a run's use of the user's state directory.
type stay struct {
	*state.Network
	flags   *publishFlags
	console *terminal.Console
	link    pagelink.Link
	seat    *state.Seat
	peer    *peer.Peer // once it is open
}

// beginStay makes the seat that choose takes the run's data folder. It returns
// nil if the flags name a folder, or want none.
func (f *publishFlags) beginStay(console *terminal.Console, choose func(*state.Network) (*state.Seat, error)) (s *stay, err error) {
	if f.data != "" && f.noData {
		return nil, errors.New("--data and --no-data contradict each other")
	} else if f.data != "" || f.noData {
		return nil, nil
	}
	s = &stay{flags: f, console: console}
	if s.link, err = pagelink.Parse(f.network()); err != nil {
		return nil, err
	}
	if s.Network, err = state.Open(s.link); err != nil {
		return nil, unusableState(err)
	}
	if f.movedFrom != "" {
		former, err := pagelink.Parse(f.movedFrom)
		if err == nil {
			err = s.MoveFrom(former)
		}
		if err != nil {
			return nil, fmt.Errorf("--moved-from: %w", err)
		}
	}
	if f.role.Author, err = s.Author(); err != nil {
		return nil, unusableState(err)
	}
	if s.seat, err = choose(s.Network); err != nil {
		return nil, unusableState(err)
	}
	f.data, f.movedFrom, f.stay = s.seat.Dir, s.seat.Server, s
	return s, nil
}

var errWatched = errors.New("another watch has one of these sources in this network (to publish its items twice, give this one --data or --no-data)")

func unusableState(err error) error {
	if errors.Is(err, state.ErrTaken) {
		return errWatched
	}
	return fmt.Errorf("there is no usable state directory: %w (--data names another folder, and --no-data keeps nothing)", err)
}

// sit follows the opening of a seat's peer, and comes before it is given anything to publish.
func (s *stay) sit(seat *state.Seat, p *peer.Peer) error {
	if err := s.settle(seat, p); err != nil {
		return err
	}
	seat.Server, seat.Unfinished = s.link.Server, true
	return seat.Save()
}

// settle lets the sources of a killed watch see its outbox before that empties.
func (s *stay) settle(seat *state.Seat, p *peer.Peer) error {
	if len(p.Resumed()) == 0 || len(seat.Sources) == 0 {
		return nil
	}
	records, release, err := openSources(seat.Sources, s.Source)
	if errors.Is(err, state.ErrTaken) {
		return nil // another watch has gone on with them
	} else if err != nil {
		return err
	}
	defer release()
	return records.Settle(p.Network(), resumed(p))
}

// adopt opens the records of the sources that the run watches, and notes them in its seat.
func (s *stay) adopt(keys []string, take func(key string) (*state.Folder, error)) (records *watch.Records, release func(), err error) {
	if records, release, err = openSources(keys, take); err != nil {
		return nil, nil, err
	}
	s.seat.Sources = keys
	if err := s.seat.Save(); err != nil {
		release()
		return nil, nil, err
	}
	return records, release, nil
}

func openSources(keys []string, take func(key string) (*state.Folder, error)) (records *watch.Records, release func(), err error) {
	var folders []*state.Folder
	records = &watch.Records{}
	release = func() {
		_ = records.Close() // every write has been synced
		for _, folder := range folders {
			folder.Release()
		}
	}
	for _, key := range keys {
		folder, err := take(key)
		if err == nil {
			folders = append(folders, folder)
			err = records.Add(key, folder.Dir)
		}
		if err != nil {
			release()
			return nil, nil, err
		}
	}
	return records, release, nil
}

// rise gives up a seat whose peer has left, or is nil.
func (s *stay) rise(seat *state.Seat, p *peer.Peer) {
	if p != nil && len(p.Outbox()) == 0 {
		seat.Unfinished = false
		_ = seat.Save() // otherwise a later run looks for itself
	}
	seat.Release()
}

func (s *stay) end() {
	if s == nil {
		return
	}
	s.rise(s.seat, s.peer)
	if err := s.Sweep(); err != nil {
		s.console.Notef("cannot remove old state: %v", err)
	}
}

// finishAll sees to all that earlier runs left, at the end of a run.
func (s *stay) finishAll(ctx context.Context) {
	s.awaitLeftovers(ctx, s.peer)
	if status := s.peer.Status(); status.Met && !status.Alone {
		s.finishOthers(ctx)
	}
}

// finishMeanwhile sees to all that earlier runs left, beside a run that goes on.
func (s *stay) finishMeanwhile(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var finishing sync.WaitGroup
	finishing.Go(func() {
		if s.peer.WaitForMember(ctx) == nil {
			s.awaitLeftovers(ctx, s.peer)
			s.finishOthers(ctx)
		}
	})
	return func() {
		cancel()
		finishing.Wait()
	}
}

// finishOthers publishes what other runs left in seats that are free. The run's
// own peer must have company already, or it would take these peers for that.
func (s *stay) finishOthers(ctx context.Context) {
	var finishers errgroup.Group
	finishers.SetLimit(maxFinishers)
	for seat := range s.Unfinished() {
		finishers.Go(func() error {
			if err := s.finish(ctx, seat); err != nil {
				s.console.Notef("cannot finish what an earlier run left: %v", err)
			}
			return nil
		})
		if ctx.Err() != nil {
			break
		}
	}
	_ = finishers.Wait() // each has told of its own failure
}

func (s *stay) finish(ctx context.Context, seat *state.Seat) error {
	p, err := peer.Open(peer.Config{Link: s.flags.network(), Data: seat.Dir, MovedFrom: seat.Server, Guest: true, NotAlone: true})
	defer s.rise(seat, p)
	if err != nil {
		return err
	}
	if err = s.sit(seat, p); err == nil {
		s.awaitLeftovers(ctx, p)
	}
	return errors.Join(err, p.Leave(context.WithoutCancel(ctx)))
}

// awaitLeftovers tells of them on standard error, since the output and the exit
// status are about what this run was asked to publish.
func (s *stay) awaitLeftovers(ctx context.Context, p *peer.Peer) {
	for _, publication := range p.Resumed() {
		waiting, cancel := context.WithTimeout(ctx, min(s.flags.timeout, leftoverPatience))
		receipt, err := publication.Wait(waiting)
		cancel()
		if err != nil {
			s.console.Notef("still pending from an earlier run: %s", terminal.Count(len(p.Outbox()), "document"))
			return
		}
		s.console.Notef("from an earlier run: %s", report.Outcome(receipt))
	}
}
