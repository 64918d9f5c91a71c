package sim

import (
	"fmt"
	"reflect"
	"strings"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// maxTraceLine keeps documents and long lists from drowning a trace.
const maxTraceLine = 600

func (p *process) tracef(format string, args ...any) {
	p.world.logf("  %v: %.*s", p, maxTraceLine, fmt.Sprintf(format, args...))
}

func (p *process) traceFrame(direction string, peer ring.ID, frame []byte) {
	messages, err := wire.Decode(frame)
	if err != nil {
		p.tracef("%s %v: %v", direction, p.world.byID[peer], err)
	}
	for _, message := range messages {
		p.tracef("%s %v %s", direction, p.world.byID[peer], describe(reflect.ValueOf(message)))
		if relay, ok := message.(*wire.Relay); ok {
			p.traceFrame(direction+" (in it)", peer, relay.Frame)
		}
	}
}

// describe is like %+v, but follows pointers, leaves out zero fields, and
// shortens ids and bytes.
func describe(v reflect.Value) string {
	var parts []string
	switch kind := v.Kind(); {
	case !v.IsValid():
		return "nil"
	case kind == reflect.Pointer || kind == reflect.Interface:
		return describe(v.Elem())
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && !value.IsZero() {
				parts = append(parts, field.Name+":"+describe(value))
			}
		}
		return v.Type().Name() + "{" + strings.Join(parts, " ") + "}"
	case kind == reflect.Array && v.Type().Elem().Kind() == reflect.Uint8:
		return fmt.Sprintf("%02x%02x%02x", v.Index(0), v.Index(1), v.Index(2))
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return fmt.Sprintf("<%d bytes>", v.Len())
	case kind == reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, describe(v.Index(i)))
		}
		return "[" + strings.Join(parts, " ") + "]"
	}
	return fmt.Sprint(v)
}

func (p *process) traceOutput(output core.Output) {
	switch o := output.(type) {
	case core.Send:
		if e := p.ends[o.Link]; e != nil {
			p.traceFrame("→", e.peer, o.Frame)
		}
	case core.Signal:
		p.traceFrame("→ (hub)", o.To, o.Frame)
	case core.Dial:
		p.tracef("dials %v as link %d", p.world.byID[o.Peer], o.Link)
	case core.Accept:
		p.tracef("accepts %v as link %d", p.world.byID[o.Peer], o.Link)
	case core.Hangup:
		p.tracef("hangs up link %d", o.Link)
	case core.AskHub:
		p.tracef("asks the hub")
	case core.Write:
		p.tracef("writes %d entries", len(o.Entries))
	}
}

// logStatus logs the changes of a peer's standing that a user would see.
func (p *process) logStatus() {
	is, was := p.core.Status(), p.logged
	if is.State != was.State || is.Alone != was.Alone || is.Trouble != was.Trouble {
		p.world.logf("%v is %+v", p, is)
		p.logged = is
	}
}
