package signaling

import (
	"errors"
	"net/url"
	"strconv"
	"strings"

	"example.com/pathcast/internal/codec/hubwire"
)

// An ICEServer is a STUN or TURN server: a URL, a Username and a Credential.
type ICEServer = hubwire.ICEServer

// ParseICEServers reads servers separated by white space. Each is
// stun:HOST[:PORT] or turn:USER:PASSWORD@HOST[:PORT][?transport=tcp], with turns
// for TLS. The user and password are percent-encoded.
func ParseICEServers(text string) ([]ICEServer, error) {
	var servers []ICEServer
	for field := range strings.FieldsSeq(text) {
		server, err := parseICEServer(field)
		if err != nil {
			return nil, err
		}
		servers = append(servers, server)
	}
	if len(hubwire.Encode(hubwire.Servers(servers))) > hubwire.MaxSignal {
		return nil, errors.New("the ICE servers are over the limit of 16 KiB")
	}
	return servers, nil
}

// parseICEServer is strict because a browser that is given one bad server opens
// no link at all. Its errors never quote the text, which holds a password.
func parseICEServer(text string) (ICEServer, error) {
	scheme, rest, _ := strings.Cut(text, ":")
	u, err := url.Parse(scheme + "://" + strings.TrimPrefix(rest, "//"))
	if err != nil || !validHost(u) || u.Path != "" || u.Fragment != "" {
		return ICEServer{}, errors.New("an ICE server must be stun:HOST[:PORT] or turn:USER:PASSWORD@HOST[:PORT], with the password percent-encoded")
	}
	server := ICEServer{URL: u.Scheme + ":" + u.Host, Username: u.User.Username()}
	server.Credential, _ = u.User.Password()
	switch u.Scheme {
	case "stun":
		if u.User != nil || u.RawQuery != "" {
			return ICEServer{}, errors.New(server.URL + " takes no user and no options")
		}
	case "turn", "turns":
		if server.Username == "" || server.Credential == "" {
			return ICEServer{}, errors.New(server.URL + " needs USER:PASSWORD@ before the host")
		}
		if u.RawQuery == "transport=tcp" || u.RawQuery == "transport=udp" {
			server.URL += "?" + u.RawQuery
		} else if u.RawQuery != "" {
			return ICEServer{}, errors.New(server.URL + " takes only ?transport=tcp or ?transport=udp")
		}
	default:
		return ICEServer{}, errors.New("an ICE server must begin with stun, turn or turns, and a colon")
	}
	return server, nil
}

func validHost(u *url.URL) bool {
	if _, err := strconv.ParseUint(u.Port(), 10, 16); err != nil && u.Port() != "" {
		return false
	}
	return u.Hostname() != "" && !strings.HasSuffix(u.Host, ":") && !strings.Contains(u.Host, ",")
}
