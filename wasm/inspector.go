//go:build js && wasm

package main

import (
	"encoding/binary"
	"strconv"
	"syscall/js"

	"rsc.io/qr"

	"example.com/pathcast/internal/browser/inspect"
	"example.com/pathcast/internal/browser/jsutil"
	"example.com/pathcast/internal/codec/mend"
	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

// The shapes in this file are declared in www/static/page/inspector.js. A query
// comes as [text, bindings].

// An inspected is a document that the page has open in its Worker.
type inspected struct {
	doc      *xmldoc.Document
	json     bool
	printout *inspect.Printout
	head     split.Head
	items    []split.Element
	keys     []string
}

func inspectorExports() object {
	documents := map[int]*inspected{}
	method := func(f func(*inspected, []js.Value) any) js.Func {
		return immediate(func(args []js.Value) (any, error) {
			if d := documents[args[0].Int()]; d != nil {
				return f(d, args[1:]), nil
			}
			return nil, &peer.Error{Code: peer.CodeNotFound, Message: "the document is no longer open"}
		})
	}
	return object{
		"open": immediate(func(args []js.Value) (any, error) {
			data := jsutil.ToBytes(args[1])
			doc, err := mend.Parse(data)
			if err == nil {
				documents[args[0].Int()] = &inspected{doc: doc, json: xmldoc.IsJSON(data) && !doc.Mended()}
			}
			return nil, err
		}),
		"close": immediate(func(args []js.Value) (any, error) {
			delete(documents, args[0].Int())
			return nil, nil
		}),
		"read":      method((*inspected).read),
		"isJSON":    method(func(d *inspected, _ []js.Value) any { return d.json }),
		"rows":      method((*inspected).rows),
		"preview":   method(func(d *inspected, args []js.Value) any { return preview(args[0], d.doc) }),
		"print":     method((*inspected).print),
		"lines":     method((*inspected).lines),
		"feedItems": method((*inspected).feedItems),
		"feedItem":  method((*inspected).feedItem),
	}
}

func (d *inspected) selected(queries js.Value) []xmldoc.Node {
	var compiled []*xpath.Query
	for i := range queries.Length() {
		// A cancelled subscription's bindings are gone, and then its matches go unmarked.
		if query, err := xpath.Compile(queries.Index(i).Index(0).String(), toBindings(queries.Index(i).Index(1))); err == nil {
			compiled = append(compiled, query)
		}
	}
	return inspect.Selected(d.doc, compiled)
}

func (d *inspected) read(args []js.Value) any {
	return readingValue(reading.Of(d.doc, d.selected(args[0])))
}

func (d *inspected) rows(args []js.Value) any {
	rows, total := inspect.Rows(d.doc, xmldoc.Node(args[0].Int()), args[1].Int())
	return object{"total": total, "rows": list(rows, func(r inspect.Row) any {
		return object{
			"node": int(r.Node), "name": r.Name, "step": r.Step, "value": r.Value, "title": r.Title,
			"clipped": r.Clipped, "padded": r.Padded, "branch": r.Branch,
		}
	})}
}

func (d *inspected) print(args []js.Value) any {
	d.printout = inspect.Print(d.doc, d.selected(args[0]))
	var packed []byte // there may be millions
	for _, line := range d.printout.Matches {
		packed = binary.LittleEndian.AppendUint32(packed, uint32(line))
	}
	matches := js.Global().Get("Int32Array").New(jsutil.FromBytes(packed).Get("buffer"))
	return object{"lines": d.printout.Len(), "matches": matches}
}

func (d *inspected) lines(args []js.Value) any {
	token := func(t inspect.Token) any { return []any{t.Kind, t.Text, t.Marked} }
	return list(d.printout.Lines(args[0].Int(), args[1].Bool()), func(l inspect.Line) any {
		return object{"depth": l.Depth, "marked": l.Marked, "tokens": list(l.Tokens, token)}
	})
}

func (d *inspected) feedItems([]js.Value) any {
	d.head.Read(d.doc)
	d.items = split.OldestFirst(split.Items(d.doc))
	d.keys = d.head.Keys(d.items)
	return len(d.items)
}

func (d *inspected) feedItem(args []js.Value) any {
	i, meta := args[0].Int(), object{}
	if source := d.head.Source(); source != "" {
		meta["source"] = source
	}
	return object{"bytes": jsutil.FromBytes(d.head.Document(d.items[i])), "key": d.keys[i], "meta": meta, "mended": plainList(d.doc.Mends())}
}

func check(args []js.Value) (any, error) { return preview(args[0], nil), nil }

func preview(query js.Value, sample *xmldoc.Document) any {
	remark := func(r inspect.Remark) any { return object{"message": r.Message, "start": r.Start, "end": r.End} }
	p := inspect.Try(query.Index(0).String(), toBindings(query.Index(1)), sample)
	value := object{"warnings": list(p.Warnings, remark), "constant": p.Constant}
	if p.Problem != nil {
		value["problem"] = remark(*p.Problem)
	}
	if p.DeadEnd != nil {
		value["deadEnd"] = remark(*p.DeadEnd)
	}
	if sample != nil {
		value["matched"], value["count"], value["examples"] = p.Matched, p.Count, plainList(p.Examples)
	}
	return value
}

// checkSize lets JavaScript refuse a huge file without reading it.
func checkSize(args []js.Value) (any, error) {
	if args[0].Float() <= xmldoc.MaxSize {
		return nil, nil
	}
	message := "the document is larger than the limit of " + strconv.Itoa(xmldoc.MaxSize>>20) + " MiB"
	return nil, &peer.Error{Code: peer.CodeLimit, Message: message}
}

func text(args []js.Value) (any, error) { return xmldoc.Text(jsutil.ToBytes(args[0])) }

func isJSON(args []js.Value) (any, error) { return xmldoc.IsJSON(jsutil.ToBytes(args[0])), nil }

// qrCode returns a QR code's rows, with a # for each dark module.
func qrCode(args []js.Value) (any, error) {
	code, err := qr.Encode(args[0].String(), qr.L)
	if err != nil {
		return nil, err
	}
	rows := make([]any, code.Size)
	for y := range rows {
		row := make([]byte, code.Size)
		for x := range row {
			if row[x] = ' '; code.Black(x, y) {
				row[x] = '#'
			}
		}
		rows[y] = string(row)
	}
	return rows, nil
}
