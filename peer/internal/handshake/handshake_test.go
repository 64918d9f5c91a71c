package handshake

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"testing"
)

func party(seed byte, secret string) *Party {
	return New(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize)), secret)
}

func TestHonestExchange(t *testing.T) {
	alice, bob := party(1, "secret"), party(2, "secret")
	offer := alice.Seal(bob.id, []byte("offered fingerprint"), nil)
	if got, err := bob.Open(alice.id, offer, nil); err != nil || string(got) != "offered fingerprint" {
		t.Fatalf("offer: %q, %v", got, err)
	}
	answer := bob.Seal(alice.id, []byte("answered fingerprint"), offer)
	if got, err := alice.Open(bob.id, answer, offer); err != nil || string(got) != "answered fingerprint" {
		t.Fatalf("answer: %q, %v", got, err)
	}
	if bytes.Contains(offer, []byte("fingerprint")) {
		t.Error("the offer can be read without the secret")
	}
}

func TestRefusals(t *testing.T) {
	alice, bob, mallory := party(1, "secret"), party(2, "secret"), party(3, "secret")
	description := []byte("fingerprint")
	offer, otherOffer := bob.Seal(alice.id, description, nil), bob.Seal(alice.id, description, nil)

	// A member can lift the seal, but cannot sign for another.
	plain, _ := mallory.seal.Open(nil, nil, alice.Seal(bob.id, description, nil), nil)
	plain[len(plain)-1]++
	resealed := mallory.seal.Seal(nil, nil, plain, nil)

	for name, c := range map[string]struct {
		sealed, offer []byte
		want          error
	}{
		"a wrong secret":              {party(1, "secreT").Seal(bob.id, description, nil), nil, ErrSeal},
		"the open network":            {party(1, "").Seal(bob.id, description, nil), nil, ErrSeal},
		"nothing":                     {nil, nil, ErrSeal},
		"too little inside":           {mallory.seal.Seal(nil, nil, []byte("short"), nil), nil, ErrSeal},
		"an id that is not the key's": {mallory.Seal(bob.id, description, nil), nil, ErrIdentity},
		"one's own offer, reflected":  {offer, nil, ErrIdentity},
		"another fingerprint":         {resealed, nil, ErrSignature},
		"an offer to someone else":    {alice.Seal(mallory.id, description, nil), nil, ErrSignature},
		"an answer to another offer":  {alice.Seal(bob.id, description, otherOffer), offer, ErrSignature},
		"an answer as an offer":       {alice.Seal(bob.id, description, offer), nil, ErrSignature},
		"an offer as an answer":       {alice.Seal(bob.id, description, nil), offer, ErrSignature},
	} {
		if _, err := bob.Open(alice.id, c.sealed, c.offer); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestEveryByteIsProtected(t *testing.T) {
	alice, bob := party(1, "secret"), party(2, "secret")
	offer := alice.Seal(bob.id, []byte("fingerprint"), nil)
	for i := range offer {
		altered := bytes.Clone(offer)
		altered[i] ^= 1
		if _, err := bob.Open(alice.id, altered, nil); err == nil {
			t.Errorf("accepted with byte %d altered", i)
		}
	}
}

// Links and stores depend on the name, so it can never change.
func TestNameIsFixedAndIsNotTheSealingKey(t *testing.T) {
	name := Name("secret")
	if got := hex.EncodeToString(name[:]); got != "a1255549f7ec67103e8823db0241f206f555afc5f8a1bbea642d237e19a63301" {
		t.Errorf("name = %s", got)
	}
	if name == derive("seal", "secret") {
		t.Error("the server is given the sealing key")
	}
}
