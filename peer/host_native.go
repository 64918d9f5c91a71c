//go:build !js

package peer

import (
	"context"
	"runtime"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/storage"
)

// This file stands for host_js.go and worker_js.go. Outside a browser there is
// no page to follow, and any goroutine may take its time.

func yield() { runtime.Gosched() }

func (*Peer) followHost() {}

func hostOffline() bool { return false }

func describeStore(place storage.Place) string { return "the data folder " + place.Data }

type executor struct{ local *job.Runner }

func newExecutor(int) *executor { return &executor{job.NewRunner()} }

func (e *executor) run(_ context.Context, j job.Job) job.Result { return e.local.Run(j) }

func (*executor) close() {}

func (*Peer) unpack(packed []byte, _ int) ([]byte, error) { return job.Unpack(packed) }
