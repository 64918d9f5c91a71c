// Package cputime times work by the processor time of the whole process, garbage collection
// included, which other work on the machine disturbs far less than it does the clock.
package cputime

import (
	"runtime"
	"syscall"
	"time"
)

func now() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// Once returns the time of one call of work.
func Once(work func()) time.Duration {
	runtime.GC()
	start := now()
	work()
	return now() - start
}

// Mean repeats work for at least a second, and returns the mean time of a call.
func Mean(work func()) time.Duration {
	calls := 0
	total := Once(func() {
		for start := now(); now()-start < time.Second; {
			batch := calls/4 + 1 // reading the clock is a system call
			for range batch {
				work()
			}
			calls += batch
		}
	})
	return total / time.Duration(calls)
}
