// Command hub measures `pathcast serve` with many connected clients, on
// loopback: its memory, its CPU time, and how long a newcomer waits.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/internal/harness/hubtest"
)

const (
	few         = 10
	offerBytes  = 1000 // about what a sealed offer takes
	newcomerGap = 20 * time.Millisecond
)

func main() {
	clients := flag.Int("clients", 10_000, "how many stay connected")
	hold := flag.Duration("hold", 55*time.Second, "how long they stay; the default spans two rounds of pings")
	flag.Parse()
	if err := run(*clients, *hold); err != nil {
		log.Fatal(err)
	}
}

func run(clients int, hold time.Duration) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	dir, err := os.MkdirTemp("", "pathcast-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server, url, err := start(ctx, filepath.Join(dir, "pathcast"))
	if err != nil {
		return err
	}
	defer server.Process.Kill() //nolint:errcheck // nothing is left to measure

	fmt.Println("| clients | peak memory, MB | CPU, % of a core | newcomers | median wait, ms | 99th percentile | longest |")
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- |")
	c := crowd{url: url}
	for _, stage := range []struct {
		clients int
		hold    time.Duration
	}{{few, hold / 10}, {clients, hold}} {
		for c.size < stage.clients {
			if err := c.grow(ctx); err != nil {
				return fmt.Errorf("client %d: %w", c.size+1, err)
			}
		}
		if err := c.measure(ctx, stage.hold); err != nil {
			return err
		}
	}
	return nil
}

func start(ctx context.Context, binary string) (server *exec.Cmd, url string, err error) {
	build := exec.CommandContext(ctx, "go", "build", "-C", "..", "-o", binary, "./cmd/pathcast")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, "", fmt.Errorf("%w\n%s", err, output)
	}
	server = exec.CommandContext(ctx, binary, "serve", "--listen", "127.0.0.1:0", "--log-format", "json", "--log-level", "warn")
	server.Stderr = os.Stderr
	stdout, err := server.StdoutPipe()
	if err != nil {
		return nil, "", err
	}
	if err := server.Start(); err != nil {
		return nil, "", err
	}
	link, err := bufio.NewReader(stdout).ReadString('\n')
	return server, strings.TrimSpace(link) + "/", err
}

// A crowd is the members of one network, who answer every ping and offer.
type crowd struct {
	url  string
	size int
}

func (c *crowd) grow(ctx context.Context) error {
	office := fmt.Sprint("192.0.2.", c.size%250) // so that the default limits apply
	member, err := hubtest.Join(ctx, c.url, "bench", hubtest.From(office))
	if err != nil {
		return err
	}
	c.size++
	go func() {
		for { // until the server is gone; measure notices any who fall out sooner
			offer, err := hubtest.Expect[hubwire.Signal](context.WithoutCancel(ctx), member)
			if err != nil || member.Send(ctx, offer) != nil {
				return
			}
		}
	}()
	return nil
}

// introduce times all that a newcomer does through the hub, from connecting to
// the answer to its offer.
func (c *crowd) introduce(ctx context.Context) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	begin := time.Now()
	newcomer, err := hubtest.Join(ctx, c.url, "bench", nil)
	if err != nil {
		return 0, err
	}
	defer newcomer.CloseNow()
	for _, member := range newcomer.Members { // one of them may be the last newcomer
		if err := newcomer.Send(ctx, hubwire.Signal{Peer: member, Payload: make([]byte, offerBytes)}); err != nil {
			return 0, err
		}
	}
	_, err = hubtest.Expect[hubwire.Signal](ctx, newcomer)
	return time.Since(begin), err
}

func (c *crowd) measure(ctx context.Context, hold time.Duration) error {
	before, err := c.metrics()
	if err != nil {
		return err
	}
	var waits []time.Duration
	var peak float64
	after, begin := before, time.Now()
	for pace := time.Tick(newcomerGap); time.Since(begin) < hold; <-pace {
		wait, err := c.introduce(ctx)
		if err != nil {
			return fmt.Errorf("a newcomer: %w", err)
		}
		if waits = append(waits, wait); len(waits)%25 == 0 {
			if after, err = c.metrics(); err != nil {
				return err
			}
			peak = max(peak, after["process_resident_memory_bytes"])
		}
	}
	if members := int(after["pathcast_members"]); members < c.size {
		return fmt.Errorf("only %d of %d clients stayed connected", members, c.size)
	}
	slices.Sort(waits)
	ms := func(share float64) float64 { return waits[int(share*float64(len(waits)-1))].Seconds() * 1000 }
	cpu := (after["process_cpu_seconds_total"] - before["process_cpu_seconds_total"]) / time.Since(begin).Seconds()
	fmt.Printf("| %d | %.0f | %.1f | %d | %.1f | %.1f | %.0f |\n", c.size, peak/1e6, 100*cpu, len(waits), ms(0.5), ms(0.99), ms(1))
	return nil
}

func (c *crowd) metrics() (map[string]float64, error) {
	response, err := http.Get(c.url + "metrics")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	values := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[name], _ = strconv.ParseFloat(value, 64) // a comment gives 0
	}
	return values, err
}
