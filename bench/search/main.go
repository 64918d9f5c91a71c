// Command search measures a search of one keeper's history against running match over the
// same items, and writes that table of docs/performance/history.md. It needs Linux.
package main

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/bench/internal/figures"
	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
)

var page = flag.String("page", "../docs/performance/history.md", "the page to update; empty only prints")

const (
	query  = "//*[self::item or self::entry][mentions(., 'quokka')]"
	rare   = 3
	folder = 10_000 // items
)

var titled = regexp.MustCompile(`(?s)<(item|entry)[\s>].*?<title[^>]*>(<!\[CDATA\[)?`)

func main() {
	browsertest.Patience = 20 * time.Minute
	browsertest.Program("Search", func(t *testing.T) {
		s := scene{T: t, dir: t.TempDir(), link: browsertest.Serve(t).URL + "#secret"}
		table := figures.Table{{"items", "`match` (s)", "`/search` (s)", "times as fast", "`pathcast search`, with joining (s)", "memory (MB)"}}
		for _, items := range []int{10_000, 100_000} {
			table.Add(s.measure(items)...)
		}
		s.must(table.Put(*page, "keeper"))
	})
}

type scene struct {
	*testing.T
	dir, link string
	files     []string
}

func (s *scene) must(err error) {
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), browsertest.Binary(s), args...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "PATHCAST_NETWORK="+s.link)
	return cmd
}

func (s *scene) run(args ...string) string {
	output, err := s.command(args...).Output()
	s.must(err)
	return string(output)
}

func (s *scene) keeper() (keeper *browsertest.Process, pid int) {
	cmd := s.command("peer", "--data", "keeper", "--http", "127.0.0.1:8081")
	keeper = browsertest.StartCommand(s, cmd)
	keeper.WaitText("gateway at")
	return keeper, cmd.Process.Pid
}

// grow writes and publishes items until there are so many.
func (s *scene) grow(items int) {
	paths, _ := filepath.Glob(filepath.Join(shareddata.Path(s, "feed-bench", "items"), "*.xml"))
	var samples []string
	for _, path := range paths {
		if text := string(shareddata.Read(s, "feed-bench", "items", filepath.Base(path))); titled.MatchString(text) {
			samples = append(samples, text)
		}
	}
	for len(s.files) < items {
		name := strconv.Itoa(len(s.files) / folder)
		s.must(os.Mkdir(filepath.Join(s.dir, name), 0o700))
		for i := range folder {
			number := len(s.files)
			sample, word := samples[number%len(samples)], fmt.Sprintf("n%d ", number)
			if number < rare*3000 && number%3000 == 1 {
				word = "quokka "
			}
			at := titled.FindStringIndex(sample)[1]
			s.files = append(s.files, filepath.Join(name, strconv.Itoa(i)))
			s.must(os.WriteFile(filepath.Join(s.dir, s.files[number]), []byte(sample[:at]+word+sample[at:]), 0o600))
		}
		s.run("publish", "--no-data", name)
	}
}

// best times something that prints a line for each hit.
func (s *scene) best(find func() string) time.Duration {
	best := time.Hour
	for range 5 {
		began := time.Now()
		if hits := strings.Count(find(), "\n"); hits != rare {
			s.Fatalf("%d hits, want %d", hits, rare)
		}
		best = min(best, time.Since(began))
	}
	return best
}

func (s *scene) askGateway() string {
	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, "http://127.0.0.1:8081/search?all&xpath="+url.QueryEscape(query), nil)
	s.must(err)
	response, err := new(http.Transport).RoundTrip(request)
	s.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	s.must(err)
	return string(body)
}

func (s *scene) measure(items int) []string {
	keeper, _ := s.keeper()
	s.grow(items)
	keeper.Interrupt()
	keeper, pid := s.keeper()
	defer keeper.Interrupt()

	match := s.best(func() string { return s.run(append([]string{"match", "-e", query}, s.files...)...) })
	search := s.best(s.askGateway)
	command := s.best(func() string { return s.run("search", "--all", "--json", query) })
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	s.must(err)
	kB, err := strconv.Atoi(regexp.MustCompile(`RssAnon:\s*(\d+)`).FindStringSubmatch(string(status))[1])
	s.must(err)
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
	return []string{strconv.Itoa(items), seconds(match), seconds(search), fmt.Sprintf("%.0f", float64(match)/float64(search)), seconds(command), strconv.Itoa(kB / 1000)}
}
