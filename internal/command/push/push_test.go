package push

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/peer"
)

// The browser and the message of RFC 8291, section 5.
const (
	browserPrivate = "q1dXpw3UpT5VOmu_cf_v6ih07Aems3njxI-JWgLcM94"
	browserPublic  = "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4"
	browserSecret  = "BTBZMqHH6r4Tts7J_aSIgg"
	exampleMessage = "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A_" +
		"yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func unpack(text string) []byte { return must(base64.RawURLEncoding.DecodeString(text)) }

func decrypt(body []byte) []byte {
	salt, sender, sealed := body[:16], body[21:86], body[86:]
	shared := must(must(ecdh.P256().NewPrivateKey(unpack(browserPrivate))).ECDH(must(ecdh.P256().NewPublicKey(sender))))
	secret := must(hkdf.Key(sha256.New, shared, unpack(browserSecret), "WebPush: info\x00"+string(unpack(browserPublic))+string(sender), 32))
	key := must(hkdf.Key(sha256.New, secret, salt, "Content-Encoding: aes128gcm\x00", 16))
	nonce := must(hkdf.Key(sha256.New, secret, salt, "Content-Encoding: nonce\x00", 12))
	padded := must(must(cipher.NewGCM(must(aes.NewCipher(key)))).Open(nil, nonce, sealed, nil))
	return padded[:bytes.LastIndexByte(padded, 2)]
}

func TestTheTestsBrowserReadsTheExampleOfTheRFC(t *testing.T) {
	if got := string(decrypt(unpack(exampleMessage))); got != "When I grow up, I want to be a watermelon" {
		t.Errorf("it reads %q", got)
	}
}

// A scene is a keeper, a push service and one browser.
type scene struct {
	*testing.T
	subscription string
	mail         chan peer.Push
	dropped      chan string
	pushed       chan message
	statuses     chan int // that the service answers with
}

func newScene(t *testing.T, allowPrivate bool) *scene {
	s := &scene{T: t, mail: make(chan peer.Push), dropped: make(chan string, 9), pushed: make(chan message, 9), statuses: make(chan int)}
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var m message
		if body := must(io.ReadAll(r.Body)); len(body) > 4096 || json.Unmarshal(decrypt(body), &m) != nil || r.Header.Get("TTL") == "0" {
			t.Errorf("a push of %d bytes, with %v", len(body), r.Header)
		}
		s.pushed <- m
		select {
		case status := <-s.statuses:
			w.WriteHeader(status)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(service.Close)
	s.subscription = fmt.Sprintf(`{"endpoint": %q, "keys": {"p256dh": %q, "auth": %q}}`, service.URL, browserPublic, browserSecret)
	go Run(t.Context(), s, Config{
		Keys: must(OpenKeys(t.TempDir())), Contact: "example.org", AllowPrivate: allowPrivate, Notef: func(string, ...any) {}, Pause: 10 * time.Millisecond,
	})
	return s
}

func (s *scene) DropPush(subscription string) { s.dropped <- subscription }

func (s *scene) Pushes(ctx context.Context) iter.Seq[peer.Push] {
	return func(yield func(peer.Push) bool) {
		for ctx.Err() == nil {
			select {
			case push := <-s.mail:
				if push.ID != "" && !yield(push) {
					return
				}
			case <-ctx.Done():
			}
		}
	}
}

// store returns once the pusher has the mail.
func (s *scene) store(number int, title string) {
	n := peer.Notification{ID: fmt.Sprintf("%016x%016x", number, 0), Reading: peer.Reading{Title: title, Summary: title}}
	s.mail <- peer.Push{Subscription: s.subscription, Notification: n}
	s.mail <- peer.Push{}
}

func (s *scene) want(title string, more, status int) {
	s.Helper()
	if m := <-s.pushed; !strings.HasPrefix(m.Title, title) || m.More != more {
		s.Errorf("%q is pushed for %d more, want %q for %d", m.Title, m.More, title, more)
	}
	s.statuses <- status
}

func TestABurstIsSummedUpAndNothingGoesTwice(t *testing.T) {
	s := newScene(t, true)
	s.store(0, "Story 0")
	first := <-s.pushed
	for i := range 200 {
		s.store(i, fmt.Sprint("Story ", i))
	}
	s.store(200, strings.Repeat("<", 5000))
	s.pushed <- first
	s.want("Story 0", 0, http.StatusCreated)
	s.want("Story 1", 0, http.StatusCreated)
	s.want("<<<", 198, http.StatusCreated)
}

func TestOnlyAPassingFailureIsTriedAgain(t *testing.T) {
	s := newScene(t, true)
	s.store(1, "First")
	s.want("First", 0, http.StatusServiceUnavailable)
	s.want("First", 0, http.StatusTooManyRequests)
	s.want("First", 0, http.StatusBadRequest)
	for i, status := range []int{http.StatusNotFound, http.StatusGone} {
		s.store(2+i, "Next")
		if s.want("Next", 0, status); <-s.dropped != s.subscription {
			t.Error("another subscription is dropped")
		}
	}
}

func TestPrivateAddressesAreRefused(t *testing.T) {
	for _, scheme := range []string{"http:", "https:"} {
		s := newScene(t, false)
		s.subscription = strings.Replace(s.subscription, "http:", scheme, 1)
		s.store(1, "First")
		if <-s.dropped; len(s.pushed) > 0 {
			t.Errorf("%s on loopback was reached", scheme)
		}
	}
}
