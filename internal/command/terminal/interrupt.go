package terminal

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"time"
)

// Once the command has been asked to end, a reader must take a piece in this time.
const (
	lastWords = time.Second
	pieceSize = 64 << 10
)

// An outlet keeps a full pipe or a dead terminal from holding up a command's
// end. After ctx has ended, its failures are ctx's.
type outlet struct {
	ctx       context.Context
	w         io.Writer
	abandoned bool
}

// outletTo leaves a file alone: it never waits, and others may be appending lines to it too.
func outletTo(ctx context.Context, w io.Writer) io.Writer {
	if file, ok := w.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return w
		}
	}
	return &outlet{ctx: ctx, w: w}
}

func (o *outlet) Write(p []byte) (n int, err error) {
	for piece := range slices.Chunk(p, pieceSize) {
		if err := o.write(piece); err != nil {
			return n, err
		}
		n += len(piece)
	}
	return n, nil
}

func (o *outlet) write(p []byte) error {
	if o.abandoned {
		return o.ctx.Err()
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
		return cmp.Or(o.ctx.Err(), err)
	}
	return nil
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
