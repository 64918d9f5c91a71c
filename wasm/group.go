//go:build js && wasm

package main

import (
	"context"
	"syscall/js"

	"example.com/pathcast/peer"
)

func newGroup(args []js.Value) (any, error) { return peer.NewGroup(args[0].String(), args[1].String()) }

func memberValue(m peer.Member) any {
	return object{"name": m.Name, "role": string(m.Role), "owner": m.Owner}
}

// errand exports a call that waits for the network, within patience.
func errand(f func(context.Context, *member, []js.Value) (any, error)) js.Func {
	return waiting(method(func(m *member, args []js.Value) (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		return f(ctx, m, args)
	}))
}

func groupExports() object {
	return object{
		"members":    getter(func(m *member) any { return list(m.Members(), memberValue) }),
		"briefToken": immediate(method(func(m *member, _ []js.Value) (any, error) { return m.BriefToken() })),
		"invite": errand(func(ctx context.Context, m *member, args []js.Value) (any, error) {
			return m.Invite(ctx, args[0].String(), peer.Role(args[1].String()))
		}),
		"setRole": errand(func(ctx context.Context, m *member, args []js.Value) (any, error) {
			return js.Undefined(), m.SetRole(ctx, args[0].String(), peer.Role(args[1].String()))
		}),
		"remove": errand(func(ctx context.Context, m *member, args []js.Value) (any, error) {
			return js.Undefined(), m.Remove(ctx, args[0].String())
		}),
		"tokens": errand(func(ctx context.Context, m *member, _ []js.Value) (any, error) {
			tokens, err := m.Tokens(ctx)
			return list(tokens, func(t peer.Token) any { return object{"name": t.Name, "made": timeValue(t.Made)} }), err
		}),
		"newToken": errand(func(ctx context.Context, m *member, args []js.Value) (any, error) {
			return m.NewToken(ctx, args[0].String(), args[1].Bool())
		}),
		"revokeToken": errand(func(ctx context.Context, m *member, args []js.Value) (any, error) {
			return js.Undefined(), m.RevokeToken(ctx, args[0].String())
		}),
	}
}
