package xmldoc

import "syscall/js"

// lookUpEncoding returns the name that the WHATWG Encoding Standard has for a label, or "", and
// a function that decodes it, giving U+FFFD for what is invalid.
func lookUpEncoding(label string) (name string, decode func([]byte) string) {
	defer func() { _ = recover() }() // the constructor throws on a label that it does not know
	decoder := js.Global().Get("TextDecoder").New(label)
	return decoder.Get("encoding").String(), func(data []byte) string {
		array := js.Global().Get("Uint8Array").New(len(data))
		js.CopyBytesToJS(array, data)
		return decoder.Call("decode", array).String()
	}
}
