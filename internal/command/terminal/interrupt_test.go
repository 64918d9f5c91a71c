package terminal

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

// A slowPipe takes so many bytes a second.
type slowPipe struct{ rate, taken int }

func (p *slowPipe) Write(data []byte) (int, error) {
	<-time.After(time.Duration(len(data)) * time.Second / time.Duration(p.rate))
	p.taken += len(data)
	return len(data), nil
}

func TestAnInterruptCutsNoLineThatIsStillBeingRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		interrupt()
		pipe, line := &slowPipe{rate: 100_000}, make([]byte, 4<<20)
		if _, err := NewConsole(pipe, io.Discard).Until(ctx).Write(line); err != nil || pipe.taken != len(line) {
			t.Errorf("%d of %d bytes were written: %v", pipe.taken, len(line), err)
		}
	})
}
