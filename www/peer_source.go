//go:build !release

package www

import (
	"context"

	"example.com/pathcast/www/internal/bundle"
)

func loadPeer(ctx context.Context) (bundle.Bundle, error) {
	source, err := bundle.FindSource(ctx)
	if err != nil {
		return bundle.Bundle{}, err
	}
	return bundle.Build(ctx, source, bundle.ChosenEffort())
}
