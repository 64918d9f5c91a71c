package sink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/internal/command/terminal"
)

const (
	// How long an interrupted program may take to end before it is killed.
	grace = 2 * time.Second
	// Systems refuse to start a program whose environment is too large.
	maxMatchedBytes = 16 << 10
)

// A Program is run once for each notification.
type Program struct {
	words          []string
	stdout, stderr io.Writer
}

// NewProgram splits command into words at spaces, minding quotes, unless all of
// it names a program. No shell is involved, so nothing is expanded.
func NewProgram(command string, stdout, stderr io.Writer) (*Program, error) {
	words := []string{command}
	if _, err := exec.LookPath(command); err != nil {
		if words, err = shellquote.Split(command); err != nil {
			return nil, err
		}
	}
	if len(words) == 0 {
		return nil, errors.New("no program is named")
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, err
	}
	return &Program{words: words, stdout: stdout, stderr: stderr}, nil
}

// Run gives the program the document on standard input, and what is known of
// it in the environment. It fails unless the program exits with status 0.
func (p *Program) Run(ctx context.Context, n report.Notification, document []byte) error {
	cmd := exec.CommandContext(ctx, p.words[0], p.words[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(document), p.stdout, p.stderr
	cmd.Env = append(os.Environ(),
		"PATHCAST_ID="+n.ID,
		"PATHCAST_NAME="+terminal.Line(n.Name),
		"PATHCAST_FROM="+n.From,
		"PATHCAST_PUBLISHED="+n.Published.Format(time.RFC3339),
		"PATHCAST_MATCHED="+matchedLines(n.Matched),
		"PATHCAST_FILE="+n.File,
		"PATHCAST_AUTHOR="+n.Author,
		"PATHCAST_SOURCE="+terminal.Line(n.Meta["source"]),
		"PATHCAST_KEY="+terminal.Line(n.Key),
		"PATHCAST_STATE="+string(n.State),
		"PATHCAST_REPLACES="+strings.Join(n.Replaces, " "),
		"PATHCAST_TITLE="+terminal.Line(n.Title),
		"PATHCAST_SUMMARY="+terminal.Text(n.Summary),
		"PATHCAST_LINK="+terminal.Line(n.Link),
	)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = grace
	err := cmd.Run()
	if cmd.ProcessState != nil && cmd.ProcessState.Success() {
		return nil // even if it was interrupted too late, or left a child behind
	}
	return fmt.Errorf("%s: %w", p.words[0], err)
}

func matchedLines(queries []string) string {
	var lines []string
	size := 0
	for _, query := range queries {
		if size += len(query) + 1; size > maxMatchedBytes {
			break
		}
		lines = append(lines, strings.ReplaceAll(query, "\n", " "))
	}
	return strings.Join(lines, "\n")
}
