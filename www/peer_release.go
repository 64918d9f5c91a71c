//go:build release

package www

import (
	"context"
	"embed"

	"example.com/pathcast/www/internal/bundle"
)

//go:embed release
var release embed.FS // written by `make release`

func loadPeer(context.Context) (bundle.Bundle, error) { return bundle.Read(release, "release") }
