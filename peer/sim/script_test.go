package sim

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/rogue"
)

// A script is a scenario in a text file; testdata/README.md has its words.
// Each line is an act (script_acts_test.go), or a question with its answer
// (script_questions_test.go):
//
//	[within TIME | for TIME] WORD ARGUMENT... [-> ANSWER]
var scriptLine = regexp.MustCompile(`^(?:(within|for) (\S+) +)?(\S+)(.*?)(?: +-> +(.+))?$`)

type script struct {
	*world
	t         *testing.T
	seed      uint64
	place     string // the file and line
	peers     []*node
	published map[string]*publication
	backups   map[*node]backup
	rogues    map[*node]*rogue.Member
	concluded bool
}

func TestRules(t *testing.T)   { playScripts(t, "rules", sized[uint64](3, 100)) }
func TestPromise(t *testing.T) { playScripts(t, "promise", sized[uint64](3, 100)) }

func playScripts(t *testing.T, folder string, seeds uint64) {
	t.Parallel()
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.txt"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts in %s: %v", folder, err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			first, last := uint64(1), seeds
			if *onlySeed != 0 {
				first, last = *onlySeed, *onlySeed
			}
			for seed := first; seed <= last; seed++ {
				s := &script{t: t, seed: seed, published: map[string]*publication{}, backups: map[*node]backup{}, rogues: map[*node]*rogue.Member{}}
				s.playFile(path)
			}
		})
	}
}

func (s *script) playFile(path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		s.t.Fatal(err)
	}
	for i, line := range strings.Split(string(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line != "" {
			s.place = fmt.Sprintf("%s:%d", path, i+1)
			s.playLine(line)
		}
	}
	if s.world != nil && !s.concluded && s.verdict(nil) != "kept" {
		s.failf("the checker objects")
	}
}

func (s *script) failf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if s.world != nil && s.check.tally.Violations > 0 {
		message += "\n" + brokenBy(s.check.tally.Findings)
	}
	s.t.Fatalf("%s, with -seed %d: %s", s.place, s.seed, message)
}

func (s *script) playLine(line string) {
	parts := scriptLine.FindStringSubmatch(line)
	manner, period, word, args, right := parts[1], parts[2], parts[3], strings.Fields(parts[4]), parts[5]
	if s.world != nil {
		s.logf("> %s", line)
	}
	if act := acts[word]; act != nil && manner == "" && right == "" {
		act(s, args)
		s.drainAll()
		return
	}
	question := questions[word]
	if question == nil || right == "" {
		s.failf("cannot read %q", line)
	}
	if got := s.ask(manner, period, func() string { return question(s, args) }, right); got != right {
		s.failf("%s: the answer is %q", line, got)
	}
}

// ask lets time pass until the answer is right, or for as long as it is.
func (s *script) ask(manner, period string, question func() string, right string) string {
	got := question()
	if manner == "" {
		return got
	}
	const grain = 10
	for deadline := s.now + s.time(period); s.now < deadline && (got == right) == (manner == "for"); got = question() {
		s.wait(grain)
	}
	return got
}

func (s *script) wait(length millis) {
	if s.passUntil(s.t.Context(), s.now+length, nil); s.err != nil {
		s.failf("%v", s.err)
	}
}

func (s *script) time(text string) millis {
	if days, ok := strings.CutSuffix(text, "d"); ok {
		return millis(s.number(days)) * day
	}
	length, err := time.ParseDuration(text)
	if err != nil {
		s.failf("%v", err)
	}
	return toMillis(length)
}

func (s *script) number(text string) int {
	number, err := strconv.Atoi(text)
	if err != nil {
		s.failf("%v", err)
	}
	return number
}

func (s *script) peer(name string) *node {
	for _, n := range s.peers {
		if n.name == name {
			return n
		}
	}
	s.failf("there is no peer %q", name)
	return nil
}

func (s *script) publication(name string) *publication {
	if s.published[name] == nil {
		s.failf("%q has not been published", name)
	}
	return s.published[name]
}
