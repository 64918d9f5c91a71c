// Package site joins the static files and the compiled peer into what is served.
package site

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/recipe"
	"example.com/pathcast/www/internal/bundle"
)

const (
	wasmName = "pathcast.wasm"
	forever  = "public, max-age=31536000, immutable"

	smallFiles bundle.Effort = 9 // they are compressed at each start
)

// headers go with every file.
var headers = map[string]string{
	"Access-Control-Allow-Origin": "*",
	"X-Content-Type-Options":      "nosniff",
}

// policy lets workers start from blobs, so that they also start on another
// origin's page and after the server has stopped.
const policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:; " +
	"style-src 'self'; img-src 'self'; connect-src 'self'; manifest-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// obeysPolicy spares the page's many styles and modules a header that browsers
// ignore on them.
func obeysPolicy(name string) bool {
	return strings.HasSuffix(name, "worker.js") || path.Ext(name) != ".js" && path.Ext(name) != ".css"
}

// contentTypes does not come from package mime, which asks the operating system.
var contentTypes = map[string]string{
	".css":         "text/css; charset=utf-8",
	".html":        "text/html; charset=utf-8",
	".js":          "text/javascript; charset=utf-8",
	".png":         "image/png",
	".svg":         "image/svg+xml",
	".wasm":        "application/wasm",
	".webmanifest": "application/manifest+json",
	".xml":         "application/xml",
}

// A Site is a fixed set of files, in memory.
type Site struct{ files map[string]file }

type file struct {
	bundle.Encodings
	version string
}

// New returns the site of some static files and a peer.
func New(static fs.FS, peer bundle.Bundle) (*Site, error) {
	s := &Site{files: map[string]file{}}
	err := fs.WalkDir(static, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(static, name)
		if path.Ext(name) == ".js" {
			content = withoutComments(content)
		}
		s.add(name, bundle.Compress(content, smallFiles))
		return err
	})
	s.add(wasmName, peer.Wasm)
	s.add("counties.tsv", bundle.Compress([]byte(recipe.Counties), smallFiles))
	s.add("wasm_exec.js", bundle.Compress(peer.Script, smallFiles))
	s.add("runtime.js", bundle.Compress(runtimeModule(peer.Script, s.files["worker.js"].Plain), smallFiles))
	delete(s.files, "worker.js")
	// The version in the address lets browsers keep the largest file without asking.
	s.add("build.js", bundle.Compress(fmt.Appendf(nil, buildModule, wasmName, s.files[wasmName].version, len(peer.Wasm.Plain)), smallFiles))
	s.add("files.js", bundle.Compress(s.listForOffline(), smallFiles))
	return s, err
}

// commentLines are those that hold nothing else. No script here has such a line inside a string.
var commentLines = regexp.MustCompile(`(?m)^ *(//.*|/\*\*([^*]|\*+[^*/])*\*+/)$`)

// withoutComments takes a quarter off a script, and leaves each line its number.
func withoutComments(script []byte) []byte {
	return commentLines.ReplaceAllFunc(script, func(comment []byte) []byte {
		return bytes.Repeat([]byte("\n"), bytes.Count(comment, []byte("\n")))
	})
}

const buildModule = `export const wasm = { url: new URL("%s?v=%s", import.meta.url), size: %d };
export const server = new URL(".", import.meta.url);
`

// runtimeModule wraps Go's script so that a bundler needs to know nothing of it or of the Worker.
func runtimeModule(script, worker []byte) []byte {
	workerSource, _ := json.Marshal(string(script) + "\n" + string(worker)) // a string cannot fail
	return fmt.Appendf(nil, "export function defineGo(globalThis) {\n%s\nconst { fs, setTimeout } = globalThis;\nreturn globalThis.Go;\n}\n"+
		"export const workerSource = %s;\n", script, workerSource)
}

// onDemand are the files that a page which opens offline can do without.
var onDemand = []string{
	"counties.tsv", "icons/512.png", "home-screen.webmanifest", "pathcast.d.ts", "wasm_exec.js",
	"service-worker.js", "offline.js", "files.js", // the browser keeps these itself
}

// listForOffline returns the script that tells the service worker what to keep. It changes with
// any of those files, which makes browsers install the worker anew.
func (s *Site) listForOffline() []byte {
	var names []string
	versions := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		version := s.files[name].version
		switch {
		case slices.Contains(onDemand, name):
			continue
		case name == "index.html":
			name = "./"
		case name == wasmName:
			name += "?v=" + version
		}
		names = append(names, strconv.Quote(name))
		versions.Write([]byte(version))
	}
	return fmt.Appendf(nil, "self.pageFiles = { version: \"%x\", names: [%s] };\n", versions.Sum(nil)[:8], strings.Join(names, ", "))
}

func (s *Site) add(name string, content bundle.Encodings) {
	sum := sha256.Sum256(content.Plain)
	s.files[name] = file{Encodings: content, version: hex.EncodeToString(sum[:8])}
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	for key, value := range headers {
		header.Set(key, value)
	}
	name := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), "index.html")
	f, ok := s.files[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	if obeysPolicy(name) {
		header.Set("Content-Security-Policy", policy)
	}
	header.Set("Cache-Control", "no-cache")
	if r.URL.Query().Get("v") == f.version {
		header.Set("Cache-Control", forever)
	}
	header.Set("Content-Type", cmp.Or(contentTypes[path.Ext(name)], "text/plain; charset=utf-8"))
	header.Set("Vary", "Accept-Encoding")

	body, encoding := f.Plain, "identity"
	if accepts(r, "br") {
		body, encoding = f.Brotli, "br"
	} else if accepts(r, "gzip") {
		body, encoding = f.Gzip, "gzip"
	}
	if encoding != "identity" {
		header.Set("Content-Encoding", encoding)
	}
	header.Set("ETag", `W/"`+f.version+"-"+encoding+`"`) // weak, as another build may compress harder
	header.Set("Content-Length", strconv.Itoa(len(body)))
	r.Header.Del("Range")
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
}

func accepts(r *http.Request, encoding string) bool {
	for offer := range strings.SplitSeq(strings.ReplaceAll(r.Header.Get("Accept-Encoding"), " ", ""), ",") {
		if name, weight, _ := strings.Cut(offer, ";q="); strings.EqualFold(name, encoding) {
			return weight == "" || strings.Trim(weight, "0.") != ""
		}
	}
	return false
}

// Export writes the files to a folder, with their headers in the _headers file
// that Cloudflare reads.
func (s *Site) Export(dir string) (err error) {
	for name, f := range s.files {
		target := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, f.Plain, 0o644))
	}
	rules := []byte("/*\n  Content-Security-Policy: " + policy + "\n")
	for _, key := range slices.Sorted(maps.Keys(headers)) {
		rules = fmt.Appendf(rules, "  %s: %s\n", key, headers[key])
	}
	rules = fmt.Appendf(rules, "/%s\n  Cache-Control: %s\n", wasmName, forever)
	return errors.Join(err, os.WriteFile(filepath.Join(dir, "_headers"), rules, 0o644))
}
