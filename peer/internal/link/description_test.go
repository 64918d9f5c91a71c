package link

import (
	"fmt"
	"strings"
	"testing"
)

var (
	fingerprintLine = "a=fingerprint:sha-256 " + strings.Repeat("0A:", 31) + "FF\r\n"
	sampleSDP       = "v=0\r\n" + fingerprintLine + "a=ice-ufrag:user\r\na=ice-pwd:pass+word\r\na=setup:actpass\r\n"
)

func TestDescriptionKeepsWhatConnects(t *testing.T) {
	candidates := []string{
		"candidate:1 1 UDP 2113 name.local 5000 typ host generation 0 network-cost 999",
		"candidate:2 1 tcp 1518 10.0.0.1 9 typ host tcptype active",
		"candidate:1 2 udp 2112 10.0.0.2 5000 typ host",
	}
	for i := range 100 {
		candidates = append(candidates, fmt.Sprintf("candidate:3 1 udp 2000 10.1.0.%d 5000 typ host", i))
	}
	candidates = append(candidates, "candidate:4 1 udp 16 192.0.2.1 6000 typ relay raddr 10.0.0.3 rport 7")
	description, err := compact(sampleSDP, candidates)
	if err != nil {
		t.Fatal(err)
	}
	sdp, err := expand(description)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		fingerprintLine: true, "a=ice-ufrag:user\r\n": true, "a=ice-pwd:pass+word\r\n": true, "a=setup:actpass\r\n": true,
		"a=candidate:1 1 udp 2113 name.local 5000 typ host\r\n": true, "192.0.2.1 6000 typ relay": true,
		"10.0.0.1": false, "10.0.0.2": false, "10.0.0.3": false,
	} {
		if strings.Contains(sdp, text) != want {
			t.Errorf("has %q: want %v, in\n%s", text, want, sdp)
		}
	}
}

func FuzzExpandAddsOnlyCandidates(f *testing.F) {
	plain, _ := compact(sampleSDP, nil)
	template, _ := expand(plain)
	f.Add(append(plain, "\n1 2 10.0.0.1 9 host"...))
	f.Add([]byte(string(plain) + "\rm=video 9 RTP/AVP 0"))
	f.Add([]byte(string(plain) + "\nm=video 9 RTP/AVP 0"))
	f.Fuzz(func(t *testing.T, description []byte) {
		sdp, err := expand(description)
		if err != nil {
			return
		}
		for _, end := range []string{"\r", "\n"} {
			if got, want := strings.Count(sdp, end)-strings.Count(sdp, "\na=candidate:"), strings.Count(template, end); got != want {
				t.Errorf("%d lines that are not candidates, want %d:\n%s", got, want, sdp)
			}
		}
	})
}
