package peer

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Author returns the id of the person whose device this peer is or, in a group, their name.
func (p *Peer) Author() string {
	if p.address.group != nil {
		return p.address.person().Name
	}
	return p.author.String()
}

// Withdraw ends one of this author's documents, by the id in its receipt. Those
// who got it are told, and its holders drop it, those who are away when they return.
//
// Another's document is refused with [CodeNotYours]. If no kept document has the
// id, the withdrawal goes out all the same, since it may have been kept for no
// time, and the error is [CodeNotFound].
func (p *Peer) Withdraw(ctx context.Context, id string) (Receipt, error) {
	raw, err := hex.DecodeString(id)
	if err != nil || len(raw) != len(ring.ID{}) {
		return Receipt{}, &Error{Code: CodeArgument, Message: fmt.Sprintf("%q is not a document's id, which has %d hexadecimal digits", id, 2*len(ring.ID{}))}
	}
	return p.withdraw(ctx, "id", wire.Search{Tag: wire.Tag(binary.BigEndian.Uint64(raw))}, wire.Facts{Target: new(ring.ID(raw))})
}

// WithdrawKey is [Peer.Withdraw] for all that this author has published with a key until now.
func (p *Peer) WithdrawKey(ctx context.Context, key string) (Receipt, error) {
	if key == "" {
		return Receipt{}, &Error{Code: CodeArgument, Message: "the key is empty"}
	} else if err := (&Document{Key: key}).Check(); err != nil {
		return Receipt{}, err
	}
	return p.withdraw(ctx, "key", wire.Search{Key: wire.KeyHandle(p.author, key)}, wire.Facts{Key: key})
}

func (p *Peer) withdraw(ctx context.Context, by string, asked wire.Search, facts wire.Facts) (Receipt, error) {
	var found *wire.InboxEntry
	asked.All = true
	err := p.search(ctx, asked, false, func(hit core.Hit) bool {
		if hit.Entry.Effect != wire.Erase {
			found = &hit.Entry
		}
		return found == nil
	})
	var name string
	switch {
	case errors.Is(err, errPartial): // it may be among what is away
		err = nil
	case err != nil:
		return Receipt{}, err
	case found == nil:
		err = &Error{Code: CodeNotFound, Message: "no kept document of this author has that " + by}
	case found.Author != p.author:
		return Receipt{}, &Error{Code: CodeNotYours, Message: fmt.Sprintf("the document's author is %s, and only its author can withdraw it; this is %s", cmp.Or(found.AuthorName, found.Author.String()), p.Author())}
	default:
		name = found.Name
	}
	facts.Effect, facts.KeepMS = wire.Erase, wire.MaxKeep.Milliseconds()
	u, failure := p.enqueue(ctx, name, []byte("<withdrawn/>"), facts, core.Recursive)
	if failure != nil {
		return Receipt{}, failure
	}
	receipt, failure := u.Wait(ctx)
	return receipt, cmp.Or(failure, err)
}
