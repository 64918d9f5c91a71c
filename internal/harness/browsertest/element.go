package browsertest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// An Element is a node of the page, until the tab navigates.
type Element struct {
	tab    *Tab
	label  string
	object runtime.RemoteObjectID
}

// Find waits for an element with this role and accessible name, as Chromium
// computes them for a screen reader. Either may be empty, for any. A file
// input's role is "button".
func (t *Tab) Find(role, name string) *Element {
	t.tb.Helper()
	return t.first(func() ([]*Element, error) { return t.query("", role, name) }, role, name)
}

// FindAll returns the elements that Find could choose from, without waiting.
func (t *Tab) FindAll(role, name string) []*Element {
	t.tb.Helper()
	found, err := t.query("", role, name)
	must(t.tb, err)
	return found
}

// Find is Tab.Find within the element.
func (e *Element) Find(role, name string) *Element {
	e.tab.tb.Helper()
	return e.tab.first(func() ([]*Element, error) { return e.tab.query(e.object, role, name) }, role, name)
}

// FindAll is Tab.FindAll within the element.
func (e *Element) FindAll(role, name string) []*Element {
	e.tab.tb.Helper()
	found, err := e.tab.query(e.object, role, name)
	must(e.tab.tb, err)
	return found
}

func (t *Tab) first(query func() ([]*Element, error), role, name string) *Element {
	t.tb.Helper()
	var found []*Element
	Eventually(t.tb, func() (err error) {
		if found, err = query(); err == nil && len(found) == 0 {
			err = fmt.Errorf("the page has no %s named %q", role, name)
		}
		return err
	})
	return found[0]
}

func (t *Tab) query(root runtime.RemoteObjectID, role, name string) ([]*Element, error) {
	if root == "" {
		document, err := tryCall(t, runtime.Evaluate, runtime.EvaluateParams{Expression: "document"})
		if err != nil {
			return nil, err
		}
		root = document.Result.ObjectID
	}
	params := accessibility.QueryAXTreeParams{ObjectID: root, Role: role}
	if role == "" {
		params.AccessibleName = name
	}
	tree, err := tryCall(t, accessibility.QueryAXTree, params)
	if err != nil {
		return nil, err
	}
	var found []*Element
	for _, node := range tree.Nodes {
		if node.Ignored || node.BackendDOMNodeID == 0 || name != "" && nameOf(node) != name {
			continue
		}
		resolved, err := tryCall(t, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node.BackendDOMNodeID})
		if err != nil {
			return nil, err
		}
		found = append(found, &Element{t, fmt.Sprintf("%s %q", role, name), resolved.Object.ObjectID})
	}
	return found, nil
}

// nameOf drops the space that a label may leave around a name.
func nameOf(node *accessibility.Node) string {
	var name string
	if node.Name == nil || json.Unmarshal(node.Name.Value, &name) != nil {
		return ""
	}
	return strings.TrimSpace(name)
}

// EvalOn calls a JavaScript function with the element, and awaits its value.
func EvalOn[T any](e *Element, function string) (value T) {
	tb := e.tab.tb
	tb.Helper()
	called := Call(e.tab, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: function,
		ObjectID:            e.object,
		Arguments:           []*runtime.CallArgument{{ObjectID: e.object}},
		ReturnByValue:       new(true),
		AwaitPromise:        new(true),
	})
	if thrown := called.ExceptionDetails; thrown != nil {
		tb.Fatalf("%s on %s: %s", function, e.label, thrown.Exception.Description)
	}
	if raw := called.Result.Value; len(raw) > 0 {
		must(tb, json.Unmarshal(raw, &value))
	}
	return value
}

// Text returns the element's text as it is shown.
func (e *Element) Text() string {
	e.tab.tb.Helper()
	return EvalOn[string](e, "e => e.innerText")
}

// WaitText waits until the element's text contains want.
func (e *Element) WaitText(want string) {
	e.tab.tb.Helper()
	Eventually(e.tab.tb, func() error {
		if text := e.Text(); !strings.Contains(text, want) {
			return fmt.Errorf("%s says %.500q, without %q", e.label, text, want)
		}
		return nil
	})
}

// Items returns the text of each item of a list, shown or not.
func (e *Element) Items() []string {
	e.tab.tb.Helper()
	return EvalOn[[]string](e, `e => [...e.querySelectorAll(":scope > :is(li, [role=listitem])")].map(item => item.textContent)`)
}

// WaitItem waits for an item of a list that contains all the texts, and returns its text.
func (e *Element) WaitItem(texts ...string) (item string) {
	e.tab.tb.Helper()
	Eventually(e.tab.tb, func() error {
		items := e.Items()
		for _, item = range items {
			if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(item, text) }) {
				return nil
			}
		}
		return fmt.Errorf("%s has no item with %q among %.300q", e.label, texts, items)
	})
	return item
}

// Click clicks the middle of the element with the mouse.
func (e *Element) Click() {
	e.tab.tb.Helper()
	middle := EvalOn[[2]float64](e, `e => {
		e.scrollIntoView({block: "center", behavior: "instant"});
		const box = e.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	}`)
	e.tab.Do(chromedp.MouseClickXY(middle[0], middle[1]))
}

// Fill replaces the text of a text box, as pasting does.
func (e *Element) Fill(text string) {
	e.tab.tb.Helper()
	EvalOn[any](e, "e => { e.focus(); e.select(); }")
	Call(e.tab, input.InsertText, input.InsertTextParams{Text: text})
}

// SetFiles chooses files in a file input.
func (e *Element) SetFiles(paths ...string) {
	e.tab.tb.Helper()
	Call(e.tab, dom.SetFileInputFiles, dom.SetFileInputFilesParams{ObjectID: e.object, Files: absolute(e.tab.tb, paths)})
}
