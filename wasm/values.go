//go:build js && wasm

package main

import (
	"maps"
	"time"

	"example.com/pathcast/internal/browser/jsutil"
	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/peer"
)

// The shapes in this file are declared in www/static/pathcast.d.ts.

func (m *member) status() any {
	s, reason := m.Status(), ""
	if failure := m.StorageError(); failure != nil {
		reason = failure.StorageReason()
	}
	return object{
		"state": string(s.State), "id": s.ID, "author": m.Author(), "role": string(s.Me.Role), "links": s.Links, "neighbours": s.Neighbours,
		"alone": s.Alone, "server": s.Server, "trouble": string(s.Trouble), "reason": reason, "detail": s.Detail,
		"subscriptions": s.Subscriptions, "pending": s.Pending,
		"inbox": s.Inbox, "unread": s.Unread, "inboxOldest": s.InboxOldest,
		"records": s.Records, "recordBytes": s.RecordBytes,
		"history": s.History, "historyBytes": s.HistoryBytes, "historySince": timeValue(s.HistorySince),
		"messagesSent": s.MessagesSent, "messagesReceived": s.MessagesReceived,
		"bytesSent": s.BytesSent, "bytesReceived": s.BytesReceived,
		"routed": s.Routed, "hops": s.Hops, "multiHop": s.MultiHop, "steps": s.Steps, "recalls": s.Recalls,
	}
}

func subscriptionValue(s *peer.Subscription, attachment int) any {
	query := s.Query()
	return object{
		"id": s.ID(), "xpath": query.XPath, "namespaces": bindingsValue(query.Namespaces), "label": query.Label,
		"variables": query.Variables, "confirmed": s.Confirmed(), "attachment": attachment,
	}
}

func notificationValue(n peer.Notification) any {
	value := object{
		"index": n.Index, "id": n.ID, "name": n.Name, "from": n.From,
		"published": timeValue(n.Published), "received": timeValue(n.Received), "size": n.Size,
		"matched": plainList(n.Matched), "subscriptions": plainList(n.Subscriptions),
		"overBudget": plainList(n.OverBudget), "read": n.Read, "late": n.Late,
		"author": n.Author, "named": n.Named, "meta": bindingsValue(n.Meta), "key": n.Key, "expires": timeValue(n.Expires),
		"state": string(n.State), "replaces": plainList(n.Replaces),
	}
	maps.Copy(value, readingValue(n.Reading))
	if n.Gap != nil {
		value["gap"] = gapValue(n)
	}
	if n.Document != nil {
		value["bytes"] = jsutil.FromBytes(n.Document)
	}
	return value
}

func readingValue(r reading.Reading) object {
	value := object{
		"title": r.Title, "summary": r.Summary, "link": r.Link, "matches": r.Matches,
		"others": list(r.Others, func(i reading.Item) any { return object{"title": i.Title, "link": i.Link} }),
		"failures": list(r.Failures, func(f reading.Failure) any {
			return object{"test": f.Test, "message": f.Message, "detail": f.Detail}
		}),
	}
	if n := r.Notice; n != nil {
		value["notice"] = object{
			"event": n.Event, "severity": n.Severity, "area": n.Area, "instruction": n.Instruction,
			"expires": timeValue(n.Expires), "test": n.Test, "cancel": n.Cancel,
		}
	}
	return value
}

func gapValue(n peer.Notification) any {
	return object{
		"reason": n.Gap.Reason, "from": n.From, "missing": n.Gap.Missing,
		"since": timeValue(n.Gap.Since), "until": timeValue(n.Gap.Until),
	}
}

func progressValue(p peer.Progress) any {
	return object{"id": p.ID, "name": p.Name, "matching": p.Matching, "matched": p.Matched, "done": p.Done}
}

func visitValue(v peer.Visit) any {
	return object{"state": v.State, "holder": v.Holder, "subscriptions": v.Subscriptions, "crowded": v.Crowded}
}

func viewValue(v peer.View) any {
	contact := func(c peer.Contact) any {
		return object{
			"id": c.ID, "row": c.Row, "digit": c.Digit, "direct": c.Direct,
			"roundTripMs": float64(c.RoundTrip) / float64(time.Millisecond),
		}
	}
	fragment := func(f peer.Fragment) any {
		return object{"state": f.State, "next": plainList(f.Next), "subscriptions": f.Subscriptions}
	}
	return object{"leaves": list(v.Leaves, contact), "table": list(v.Table, contact), "fragments": list(v.Fragments, fragment)}
}

func identityValue(i peer.Identity) any {
	return object{"id": i.ID, "subscriptions": i.Subscriptions, "unread": i.Unread, "pending": i.Pending, "lastUsed": timeValue(i.LastUsed)}
}
