// Package filter matches files against queries on all cores, and reports in the files' order.
package filter

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"

	"example.com/pathcast/internal/codec/mend"
	"example.com/pathcast/internal/command/queryfile"
	"example.com/pathcast/nfa"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

// Looking for warnings in a document evaluates every query by itself. That is done on the first
// few files, and only for a number of queries that someone may be trying out.
const sampledFiles, sampledQueries = 10, 20

// Options say where to read and write, and what.
type Options struct {
	Stdin          io.Reader // the file "-"
	Results, Notes io.Writer
	JSON, Explain  bool
}

// A Summary says what happened to any of the files.
type Summary struct{ Matched, Failed bool }

// An outcome is what became of one file.
type outcome struct {
	nfa.Result
	err                error
	mended             []string
	warnings, deadEnds []remark
}

type remark struct {
	query nfa.ID
	xpath.Warning
}

type filter struct {
	Options
	queries []queryfile.Query // by ID
	matcher *nfa.Matcher
}

// Run matches the files. A file that fails is reported, and is not an error of the run.
func Run(ctx context.Context, queries []queryfile.Query, files []string, options Options) (Summary, error) {
	f := &filter{options, queries, nfa.NewMatcher()}
	for _, q := range queries {
		f.matcher.Add(q.Query)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pending := f.start(ctx, files)

	p := printer{filter: f, warned: map[place]bool{}}
	for _, name := range files {
		done := <-pending // nil once the run is cancelled
		select {
		case o := <-done:
			if err := p.print(name, o); err != nil {
				return p.Summary, err
			}
		case <-ctx.Done():
			return p.Summary, context.Cause(ctx)
		}
	}
	return p.Summary, nil
}

// start works on the files, a bounded way ahead of whoever takes their outcomes in order.
func (f *filter) start(ctx context.Context, files []string) <-chan chan outcome {
	cores := runtime.GOMAXPROCS(0)
	pending, busy := make(chan chan outcome, 16*cores), make(chan struct{}, cores)
	go func() {
		defer close(pending)
		for i, name := range files {
			done := make(chan outcome, 1)
			select {
			case pending <- done:
			case <-ctx.Done():
				return
			}
			busy <- struct{}{}
			go func() {
				done <- f.match(name, f.Explain || i < sampledFiles && len(f.queries) <= sampledQueries)
				<-busy
			}()
		}
	}()
	return pending
}

func (f *filter) match(name string, isSample bool) (o outcome) {
	d, err := f.read(name)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // the name is printed anyway
	}
	if err != nil {
		return outcome{err: err}
	}
	o.Result, o.mended = f.matcher.Match(d), d.Mends()
	if !isSample {
		return o
	}
	for id, q := range f.queries {
		for _, warning := range q.Warnings(d) {
			if !slices.Contains(q.Warnings(nil), warning) {
				o.warnings = append(o.warnings, remark{nfa.ID(id), warning})
			}
		}
		if f.Explain {
			if deadEnd, found := q.DeadEnd(d); found {
				o.deadEnds = append(o.deadEnds, remark{nfa.ID(id), deadEnd})
			}
		}
	}
	return o
}

func (f *filter) read(name string) (*xmldoc.Document, error) {
	const most = xmldoc.MaxSize + 1 // enough for Parse to refuse
	var data bytes.Buffer
	input := f.Stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil {
			data.Grow(int(min(info.Size(), most)) + bytes.MinRead)
		}
		input = file
	}
	if _, err := data.ReadFrom(io.LimitReader(input, most)); err != nil {
		return nil, err
	}
	return mend.Parse(data.Bytes())
}
