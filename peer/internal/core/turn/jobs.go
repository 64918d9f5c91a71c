package turn

import (
	"slices"

	"example.com/pathcast/peer/internal/job"
)

// Run asks for a job to be run. The driver answers with Finished, in any order.
type Run struct{ Job job.Job }

type jobs struct {
	pending  map[uint64]*pendingJob
	failed   []*pendingJob
	imminent int // of the pending, those that will have something to store in a moment
}

type pendingJob struct {
	job   job.Job
	then  func(job.Result)
	retry Retry
}

// Run hands out a job, and calls then with its result. A job that fails is run
// again, so no caller can take a failure for an answer.
func (t *Turn) Run(j job.Job, then func(job.Result)) {
	j.ID, j.Network = t.NewNumber(), t.network
	t.jobs.pending[j.ID] = &pendingJob{job: j, then: then}
	t.jobs.imminent += imminence(&j)
	t.Emit(Run{j})
}

func imminence(j *job.Job) int {
	if (j.Kind == job.Prepare || j.Kind == job.Open && j.Set != nil) && !j.Patient && !j.Large() {
		return 1
	}
	return 0
}

// RunOwn is Run for a job with this peer's own queries. If they prove costly
// it is run again, with patience, where no other peer waits for it.
func (t *Turn) RunOwn(j job.Job, then func(job.Result)) {
	t.Run(j, func(result job.Result) {
		if j.Patient = len(result.OverBudget) > 0; j.Patient {
			t.Run(j, then)
		} else {
			then(result)
		}
	})
}

// Jobs counts the jobs that have no result yet.
func (t *Turn) Jobs() int { return len(t.jobs.pending) }

// Finished takes the result of a Run.
func (t *Turn) Finished(result job.Result) {
	switch pending := t.jobs.pending[result.ID]; {
	case pending == nil:
	case result.Failed:
		pending.retry.Start(t.now, 0)
		t.jobs.failed = append(t.jobs.failed, pending)
	default:
		delete(t.jobs.pending, result.ID)
		t.jobs.imminent -= imminence(&pending.job)
		pending.then(result)
	}
}

// Tick runs failed jobs again.
func (t *Turn) Tick() {
	t.jobs.failed = slices.DeleteFunc(t.jobs.failed, func(failed *pendingJob) bool {
		due := failed.retry.Expired(t.now)
		if due {
			t.Emit(Run{failed.job})
		}
		return due
	})
}
