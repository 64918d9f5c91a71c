package peer

import (
	"context"
	"errors"
	"sync"
	"syscall/js"
	"time"

	"example.com/pathcast/internal/browser/jsutil"
	"example.com/pathcast/peer/internal/job"
)

var startWorker func() js.Value

// UseWorker keeps large documents and large sets of queries off the page's
// thread. Call it once, before [Open]. Whenever a Worker is needed, start must
// return a Promise of a MessagePort whose other end reaches [ServeJobs] in a new
// Worker. If the promise rejects, the work is done on the page's thread.
func UseWorker(start func() js.Value) { startWorker = start }

// A request is [kind, bytes], and its answer is bytes, or the text of an error.
const (
	requestRun = iota
	requestUnpack
	requestClose
)

// ServeJobs makes a Worker's instance of the program do the work that comes
// through port. It returns at once.
func ServeJobs(port js.Value) {
	runner := job.NewRunner()
	new(jsutil.Listeners).On(port, "message", func(event js.Value) {
		request := event.Get("data")
		data := jsutil.ToBytes(request.Index(1))
		var err error
		switch request.Index(0).Int() {
		case requestRun:
			data = runner.RunEncoded(data)
		case requestUnpack:
			data, err = job.Unpack(data)
		case requestClose:
			js.Global().Call("close")
			return
		}
		if err != nil {
			port.Call("postMessage", err.Error())
			return
		}
		answer := jsutil.FromBytes(data)
		port.Call("postMessage", answer, []any{answer.Get("buffer")})
	})
	port.Call("start")
}

const (
	// slice is how long quick jobs may keep the page's thread.
	slice = 10 * time.Millisecond
	// A Worker that ran out of memory says nothing.
	workerTimeout = 5 * time.Minute
	// WebAssembly's memory never shrinks, so an idle Worker is closed.
	workerIdle = time.Minute
	// unpackInPlace is the size up to which a Worker is not worth its start.
	unpackInPlace = 1 << 20
)

var errNoWorker = errors.New("no Worker answers")

// An executor runs the jobs of one weight: in a Worker, started on first need, or on
// the page's thread.
type executor struct {
	local   *job.Runner
	yielded time.Time

	mu        sync.Mutex // held for each whole request
	inPlace   bool
	port      js.Value
	listeners jsutil.Listeners
	answers   chan js.Value
	encoder   job.Encoder
	idle      *time.Timer
}

func newExecutor(weight int) *executor {
	return &executor{local: job.NewRunner(), inPlace: weight == quickJobs || startWorker == nil, answers: make(chan js.Value, 1)}
}

func (e *executor) run(ctx context.Context, j job.Job) job.Result {
	if answer, err := e.ask(ctx, requestRun, func() []byte { return e.encoder.Encode(j) }); err == nil {
		if result, err := job.DecodeResult(answer); err == nil && !result.Failed {
			return result
		}
		e.close() // the next job starts a Worker afresh, and sends it whole sets
	}
	if ctx.Err() != nil {
		return job.Result{} // nobody reads it
	}
	if time.Since(e.yielded) > slice {
		jsutil.Yield()
		e.yielded = time.Now()
	}
	return e.local.Run(j)
}

func (p *Peer) unpack(packed []byte, size int) ([]byte, error) {
	if size > unpackInPlace {
		document, err := p.runners[largeJobs].executor.ask(p.life, requestUnpack, func() []byte { return packed })
		if !errors.Is(err, errNoWorker) {
			return document, err
		}
	}
	return job.Unpack(packed)
}

// ask yields between its copies, each of which takes a while for a large document.
func (e *executor) ask(ctx context.Context, kind int, encode func() []byte) ([]byte, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.inPlace && !e.port.Truthy() {
		e.start(ctx)
	}
	if e.inPlace {
		return nil, errNoWorker
	}
	e.idle.Stop()
	defer e.idle.Reset(workerIdle)
	jsutil.Yield()
	e.post(kind, encode())
	select {
	case answer := <-e.answers:
		if answer.Type() == js.TypeString {
			return nil, errors.New(answer.String())
		}
		jsutil.Yield()
		defer jsutil.Yield()
		return jsutil.ToBytes(answer), nil
	case <-ctx.Done():
	case <-time.After(workerTimeout):
	}
	e.stop()
	e.inPlace = true
	return nil, errNoWorker
}

func (e *executor) start(ctx context.Context) {
	port, err := jsutil.Await(startWorker(), ctx.Done())
	if e.inPlace = err != nil; e.inPlace {
		return
	}
	e.port, e.encoder, e.idle = port, job.Encoder{}, time.AfterFunc(workerIdle, e.close)
	e.listeners.On(port, "message", func(event js.Value) { e.answers <- event.Get("data") })
	port.Call("start")
}

func (e *executor) post(kind int, data []byte) {
	array := jsutil.FromBytes(data)
	e.port.Call("postMessage", []any{kind, array}, []any{array.Get("buffer")})
}

func (e *executor) stop() {
	if e.port.Truthy() {
		e.post(requestClose, nil)
		e.listeners.Release()
		e.idle.Stop()
		e.port = js.Undefined()
	}
}

// close ends the Worker, if there is one. A later request starts another.
func (e *executor) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stop()
}
