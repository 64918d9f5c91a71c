package link

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"
)

// A description is the part of an SDP text that differs between links: the 32
// bytes of the DTLS fingerprint, then lines with the ICE user, the ICE password,
// the DTLS role and each candidate. The receiver writes the rest itself, so a
// peer can ask for a data channel and nothing else.

const (
	maxCandidates  = 24
	maxDescription = 4 << 10
)

var errBadDescription = errors.New("a malformed description of a link")

// compact makes a description from SDP and candidates in their SDP form.
func compact(sdp string, candidates []string) ([]byte, error) {
	attribute := func(name string) string {
		_, rest, _ := strings.Cut(sdp, "\na="+name)
		value, _, _ := strings.Cut(rest, "\n")
		return strings.TrimSpace(value)
	}
	fingerprint, err := hex.DecodeString(strings.ReplaceAll(attribute("fingerprint:sha-256"), ":", ""))
	if err != nil || len(fingerprint) != sha256.Size {
		return nil, errBadDescription
	}
	lines := []string{attribute("ice-ufrag:"), attribute("ice-pwd:"), attribute("setup:")}

	// A host with many interfaces must not crowd out the kinds that cross NATs.
	perKind := map[string]int{}
	for _, candidate := range candidates {
		// foundation component transport priority address port "typ" kind
		f := strings.Fields(strings.TrimPrefix(candidate, "candidate:"))
		if len(f) < 8 || f[1] != "1" || !strings.EqualFold(f[2], "udp") || perKind[f[7]] == maxCandidates/3 {
			continue
		}
		perKind[f[7]]++
		lines = append(lines, strings.Join([]string{f[0], f[3], f[4], f[5], f[7]}, " "))
	}
	return append(fingerprint, strings.Join(lines, "\n")...), nil
}

// expand turns a description into SDP.
func expand(description []byte) (string, error) {
	if len(description) < sha256.Size || len(description) > maxDescription {
		return "", errBadDescription
	}
	text := string(description[sha256.Size:])
	lines := strings.Split(text, "\n")
	unprintable := func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') }
	if len(lines) < 3 || len(lines) > 3+maxCandidates || strings.ContainsFunc(text, unprintable) {
		return "", errBadDescription
	}
	fingerprint := make([]string, sha256.Size)
	for i := range fingerprint {
		fingerprint[i] = strings.ToUpper(hex.EncodeToString(description[i : i+1]))
	}
	sdp := []string{
		"v=0", "o=- 1 1 IN IP4 0.0.0.0", "s=-", "t=0 0", "a=group:BUNDLE 0",
		"m=application 9 UDP/DTLS/SCTP webrtc-datachannel", "c=IN IP4 0.0.0.0",
		"a=mid:0", "a=sctp-port:5000", "a=max-message-size:65536",
		"a=fingerprint:sha-256 " + strings.Join(fingerprint, ":"),
		"a=ice-ufrag:" + lines[0], "a=ice-pwd:" + lines[1], "a=setup:" + lines[2],
	}
	for _, line := range lines[3:] {
		f := strings.Fields(line)
		if len(f) != 5 {
			return "", errBadDescription
		}
		candidate := []string{"a=candidate:" + f[0], "1 udp", f[1], f[2], f[3], "typ", f[4]}
		if f[4] != "host" {
			candidate = append(candidate, "raddr 0.0.0.0 rport 0")
		}
		sdp = append(sdp, strings.Join(candidate, " "))
	}
	return strings.Join(sdp, "\r\n") + "\r\n", nil
}
