package signaling

import (
	"slices"
	"strings"
	"testing"
)

func TestParseICEServers(t *testing.T) {
	got, err := ParseICEServers(" stun:a.test\r\nSTUN://[::1]:19302 turns:u:p%2Fq@b.test:443?transport=tcp ")
	want := []ICEServer{{URL: "stun:a.test"}, {URL: "stun:[::1]:19302"}, {URL: "turns:b.test:443?transport=tcp", Username: "u", Credential: "p/q"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, text := range []string{
		"a.test", "a.test:3478", "https://a.test", "stun:", "stun:a.test:port", "stun:a.test:70000", "stun:a.test:", "stun:a.test,stun:b.test",
		"stun:u:hunter2@a.test", "turn:a.test", "turn:u:hunter2@a.test?transport=quic", "turn:u:hunter2/@a.test", "u:hunter2@a.test",
	} {
		if _, err := ParseICEServers(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want an error that does not give the password away", text, err)
		}
	}
}
