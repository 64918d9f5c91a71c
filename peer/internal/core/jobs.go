package core

import (
	"slices"

	"example.com/pathcast/peer/internal/job"
)

type pendingJob struct {
	job   job.Job
	then  func(job.Result)
	retry retry
}

// run hands out a job, and calls then with its result. A job that fails is run
// again, so no caller can take a failure for an answer.
func (c *Core) run(j job.Job, then func(job.Result)) {
	j.ID, j.Network = c.newNumber(), c.config.Network
	c.jobs[j.ID] = &pendingJob{job: j, then: then}
	c.emit(Run{j})
}

// Finished takes the result of a Run.
func (c *Core) Finished(result job.Result) {
	switch pending := c.jobs[result.ID]; {
	case pending == nil:
	case result.Failed:
		pending.retry.start(c.now, 0)
		c.failedJobs = append(c.failedJobs, pending)
	default:
		delete(c.jobs, result.ID)
		pending.then(result)
	}
}

func (c *Core) tickJobs() {
	c.failedJobs = slices.DeleteFunc(c.failedJobs, func(failed *pendingJob) bool {
		due := failed.retry.expired(c.now)
		if due {
			c.emit(Run{failed.job})
		}
		return due
	})
}
