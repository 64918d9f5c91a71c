package terminal

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	eraseLine   = "\r\x1b[K"
	barCells    = 20
	redrawEvery = 100 * time.Millisecond
)

// A Console writes results to one stream and notes to another, and keeps a
// progress bar below both. It is safe for concurrent use.
type Console struct {
	results, notes io.Writer
	columns        int // 0 unless notes is a terminal
	sharedScreen   bool

	mu    sync.Mutex
	bar   string
	drawn time.Time
}

// NewConsole returns a console that draws its bar only if notes is a terminal.
func NewConsole(results, notes io.Writer) *Console {
	return &Console{results: results, notes: notes, columns: columns(notes), sharedScreen: columns(results) > 0}
}

// Until makes the console give up, once ctx has ended, on a stream that nobody reads.
func (c *Console) Until(ctx context.Context) *Console {
	c.results, c.notes = outletTo(ctx, c.results), outletTo(ctx, c.notes)
	return c
}

func columns(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	if width == 0 { // a terminal that was never told its size
		return 80
	}
	return width
}

// OnScreen reports whether the results go to a terminal.
func (c *Console) OnScreen() bool { return c.sharedScreen }

// Write prints whole lines of results as they are.
func (c *Console) Write(lines []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sharedScreen {
		c.erase()
		defer c.draw()
	}
	return c.results.Write(lines)
}

// Notef prints one line of progress or trouble, with control codes escaped.
func (c *Console) Notef(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	c.note(Line(fmt.Sprintf(format, args...)) + "\n")
	c.draw()
}

// Meter shows a bar for reading r, until it is closed. A size of 0 is unknown.
func (c *Console) Meter(label string, r io.Reader, size int64) io.ReadCloser {
	return &meter{console: c, label: label, r: r, size: size}
}

type meter struct {
	console    *Console
	label      string
	r          io.Reader
	read, size int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.read += int64(n)
	m.console.progress(m.label, m.read, m.size)
	return n, err
}

func (m *meter) Close() error {
	m.console.endProgress()
	return nil
}

func (c *Console) progress(label string, done, total int64) {
	if c.columns == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != "" && time.Since(c.drawn) < redrawEvery {
		return
	}
	c.erase()
	c.bar, c.drawn = bar(label, done, total, c.columns), time.Now()
	c.draw()
}

func (c *Console) endProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	c.bar = ""
}

func (c *Console) erase() {
	if c.bar != "" {
		c.note(eraseLine)
	}
}

func (c *Console) draw() {
	if c.bar != "" {
		c.note(c.bar)
	}
}

// note drops a failure, since there is nowhere left to report it.
func (c *Console) note(text string) { _, _ = io.WriteString(c.notes, text) }

// bar stays within columns, because a line that wraps cannot be erased.
func bar(label string, done, total int64, columns int) string {
	text := fmt.Sprintf("%.1f MB  %s", float64(done)/1e6, Line(label))
	if total > 0 {
		done = min(done, total)
		cells := strings.Repeat("#", int(done*barCells/total))
		text = fmt.Sprintf("[%-*s] %3d%%  %s", barCells, cells, done*100/total, text)
	}
	width := 0
	for i, r := range text {
		width++
		if r >= 0x1100 { // wide characters begin here
			width++
		}
		if width >= columns {
			return text[:i]
		}
	}
	return text
}
