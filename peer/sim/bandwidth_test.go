package sim

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// photos has every peer subscribe to a document that is about so large when it is compressed.
func photos(peers int, query string, packedBytes int) Config {
	noise := make([]byte, packedBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	photo := fmt.Appendf(nil, "<photo><place>harbour</place><data>%s</data></photo>", base64.StdEncoding.EncodeToString(noise))
	return Config{
		Peers: peers, Seed: 1, Queries: slices.Repeat([]string{query}, peers),
		Documents: []Document{{"photo.xml", photo}}, Rounds: 1, Duration: time.Second,
	}
}

func TestSubscribersPassALargeDocumentOn(t *testing.T) {
	t.Parallel()
	for _, query := range []string{"/photo/data", "//place[contains(., 'harb')]"} {
		cfg := photos(200, query, 750_000)
		cfg.Bandwidth = 1_250_000
		r := flawless(t, cfg)
		atMost(t, "the most copies that one peer has sent", r.BusiestTraffic*float64(r.Bytes)/float64(r.DocumentBytes), 8)
		if r.Expected != 200 || r.Late > 0 {
			t.Errorf("%s: %d of %d subscribers had it late", query, r.Late, r.Expected)
		}
	}
}

func TestBurstOnSlowUplinksIsNotSentOverAndOver(t *testing.T) {
	t.Parallel()
	for _, burst := range []struct{ count, bytes, bandwidth int }{{200, 25_000, 250_000}, {2000, 2000, 125_000}} {
		for seed := range sized[uint64](2, 20) {
			cfg := photos(12, "/photo", burst.bytes)
			cfg.Seed, cfg.Rounds, cfg.Bandwidth = seed+1, burst.count, burst.bandwidth
			r := flawless(t, cfg)
			atMost(t, "bytes ÷ floor", float64(r.Bytes)/float64(r.FloorBytes), 1.25)
		}
	}
}
