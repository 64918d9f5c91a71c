package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/peer"
)

// A caller is the member behind a request. It is zero outside a group's host.
type caller struct {
	peer.Member
	token string
}

type callerKey struct{}

func callerOf(ctx context.Context) caller {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c
}

// ForMembers lets in only those who bear the token of a member of the peer's group, with one of
// some roles or with any. Pages may ask too, since there is no cookie for them to ride on.
func ForMembers(p *peer.Peer, next http.Handler, roles ...peer.Role) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		secure(w)
		token := bearer(r)
		// A feed reader can send no header. An address gets into logs and lists, so it may only read.
		if inAddress := r.URL.Query().Get("token"); token == "" && peer.ReadOnly(inAddress) {
			token = inAddress
		}
		member, err := p.Bearer(r.Context(), token)
		switch e, ok := errors.AsType[*peer.Error](err); {
		case ok && e.Code == peer.CodeNotAllowed:
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "send a token from `pathcast token` in the header Authorization: Bearer TOKEN; "+e.Message)
		case err != nil:
			answer(w, http.StatusServiceUnavailable, report.NewFailure("", err))
		case len(roles) > 0 && !slices.Contains(roles, member.Role):
			refuse(w, http.StatusForbidden, fmt.Sprintf("this needs the role %s, and the token has the role %s", roles[0], member.Role))
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller{member, token})))
		}
	})
}

// stillAllowed ends a long answer whose token has stopped being good.
func (g *gateway) stillAllowed(ctx context.Context) error {
	if token := callerOf(ctx).token; token != "" {
		_, err := g.peer.Bearer(ctx, token)
		return err
	}
	return nil
}
