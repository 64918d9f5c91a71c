package terminal

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"sync"
	"time"
)

// How long a write may take once the command has been asked to end.
const lastWords = time.Second

// An outlet keeps a full pipe or a dead terminal from holding up a command's
// end. After ctx has ended, its failures are ctx's.
type outlet struct {
	ctx       context.Context
	w         io.Writer
	abandoned bool
}

func (o *outlet) Write(p []byte) (int, error) {
	if o.abandoned {
		return 0, o.ctx.Err()
	}
	written := make(chan error, 1)
	go func(p []byte) {
		_, err := o.w.Write(p)
		written <- err
	}(bytes.Clone(p))
	var err error
	select {
	case err = <-written:
	case <-o.ctx.Done():
		select {
		case err = <-written:
		case <-time.After(lastWords):
			o.abandoned, err = true, o.ctx.Err()
		}
	}
	if err != nil {
		return 0, cmp.Or(o.ctx.Err(), err)
	}
	return len(p), nil
}

// Interruptible lets ctx end a read from a pipe or a keyboard, which could wait
// for ever. It leaves r alone until it is first read.
func Interruptible(ctx context.Context, r io.Reader) io.Reader {
	return inlet(sync.OnceValue(func() io.Reader {
		out, in := io.Pipe()
		stop := context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
		go func() {
			defer stop()
			_, err := io.Copy(in, r)
			in.CloseWithError(err)
		}()
		return out
	}))
}

type inlet func() io.Reader

func (open inlet) Read(p []byte) (int, error) { return open().Read(p) }
