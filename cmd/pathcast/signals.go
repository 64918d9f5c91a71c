package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Programs such as timeout send a signal twice, to the process and to its
// group. One that follows within this time is no second Ctrl-C.
const signalEcho = 300 * time.Millisecond

// untilSignalled returns a context that ends when the process is asked to.
// From then on Ctrl-C kills, and the other signals change nothing.
func untilSignalled() context.Context {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(asked, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-asked
		cancel()
		time.Sleep(signalEcho)
		signal.Reset(os.Interrupt)
	}()
	return ctx
}
