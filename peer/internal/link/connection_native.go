//go:build !js

package link

import (
	"sync"
	"time"

	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"
)

var pion = sync.OnceValue(func() *webrtc.API {
	var settings webrtc.SettingEngine
	settings.LoggerFactory = &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}
	// Peers on a machine with no network still reach each other.
	settings.SetIncludeLoopbackCandidate(true)
	// Any direct path will do. A browser, whose addresses hide behind mDNS names,
	// is often first seen as peer-reflexive, for which pion would wait a second.
	settings.SetSrflxAcceptanceMinWait(0)
	settings.SetPrflxAcceptanceMinWait(0)
	settings.SetRelayAcceptanceMinWait(600 * time.Millisecond)
	// The answerer's checks begin while its answer is still crossing the overlay.
	settings.SetICEMaxBindingRequests(50)
	// The fingerprints are known beforehand, so a DTLS cookie only costs a round trip.
	settings.SetDTLSInsecureSkipHelloVerify(true)
	settings.SetDTLSRetransmissionInterval(200 * time.Millisecond)
	// SCTP's back-off must stay well below the silence that gets a peer dropped.
	settings.SetSCTPRTOMax(2 * time.Second)
	return webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(&webrtc.MediaEngine{}),
		webrtc.WithInterceptorRegistry(&interceptor.Registry{}))
})

type connection struct {
	peer    *webrtc.PeerConnection
	channel *webrtc.DataChannel
}

func connect(l *Link) (*connection, error) {
	var config webrtc.Configuration
	for _, s := range l.gathering.servers {
		config.ICEServers = append(config.ICEServers, webrtc.ICEServer{URLs: []string{s.URL}, Username: s.Username, Credential: s.Credential})
	}
	peer, err := pion().NewPeerConnection(config)
	if err != nil {
		return nil, err
	}
	channel, err := peer.CreateDataChannel("", &webrtc.DataChannelInit{Negotiated: new(true), ID: new(uint16(0))})
	if err != nil {
		_ = peer.Close()
		return nil, err
	}
	peer.OnICECandidate(func(candidate *webrtc.ICECandidate) {
		if candidate == nil {
			l.gathering.add("")
		} else {
			l.gathering.add(candidate.ToJSON().Candidate)
		}
	})
	peer.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		// A channel that has opened reports its own end, after its last message.
		neverOpened := channel.ReadyState() == webrtc.DataChannelStateConnecting
		if state == webrtc.PeerConnectionStateFailed || state == webrtc.PeerConnectionStateClosed && neverOpened {
			l.Abort()
		}
	})
	channel.SetBufferedAmountLowThreshold(lowWater)
	channel.OnBufferedAmountLow(func() { go l.pump() })
	channel.OnOpen(l.opened)
	channel.OnMessage(func(message webrtc.DataChannelMessage) { l.receive(message.Data) })
	channel.OnClose(l.Abort)
	return &connection{peer, channel}, nil
}

// describe returns the answer to an offer or, given none, an offer.
func (c *connection) describe(offer string) (string, error) {
	var local webrtc.SessionDescription
	var err error
	if offer == "" {
		local, err = c.peer.CreateOffer(nil)
	} else if err = c.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err == nil {
		local, err = c.peer.CreateAnswer(nil)
	}
	if err != nil {
		return "", err
	}
	return local.SDP, c.peer.SetLocalDescription(local)
}

func (c *connection) complete(answer string) error {
	return c.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: answer})
}

func (c *connection) send(message []byte) error { return c.channel.Send(message) }

func (c *connection) buffered() int { return int(c.channel.BufferedAmount()) }

// closePatience is ample for telling the other end. Pion then goes on to wait for
// its attempts at a TURN server, which take minutes if a firewall drops them.
const closePatience = 250 * time.Millisecond

func (c *connection) close(closed func()) {
	closed = sync.OnceFunc(closed)
	impatience := time.AfterFunc(closePatience, closed)
	go func() {
		_ = c.peer.Close() // nothing more can be done for a connection that fails to close
		impatience.Stop()
		closed()
	}()
}
