// Package www serves the page, pathcast.js and the peer's WebAssembly.
//
// The WebAssembly is never committed. A build with the tag "release" embeds it,
// and any other compiles it from the module's source with the local Go.
package www

import (
	"context"
	"embed"
	"io/fs"
	"net/http"

	"example.com/pathcast/www/internal/site"
)

//go:embed static
var embedded embed.FS

// Handler returns a handler for all the files, whose links to each other are
// relative. Unless this is a release build, the first call on a machine takes
// as long as compiling and compressing the peer do, which is a minute or so.
func Handler(ctx context.Context) (http.Handler, error) {
	peer, err := loadPeer(ctx)
	if err != nil {
		return nil, err
	}
	static, err := fs.Sub(embedded, "static")
	if err != nil {
		return nil, err
	}
	return site.New(static, peer)
}
