// Command pack compiles the peer for the Makefile. With no flag it only fills
// the cache, so that tests do not each wait for that.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"

	"example.com/pathcast/www/internal/bundle"
	"example.com/pathcast/www/internal/site"
)

func main() {
	embed := flag.String("embed", "", "write what a release build embeds to this `folder`")
	export := flag.String("site", "", "write the whole site as plain files to this `folder`")
	flag.Parse()
	if err := pack(context.Background(), *embed, *export); err != nil {
		log.Fatal(err)
	}
}

func pack(ctx context.Context, embed, export string) error {
	source, err := bundle.FindSource(ctx)
	if err != nil {
		return err
	}
	if embed != "" {
		peer, err := bundle.Build(ctx, source, bundle.Smallest)
		if err != nil {
			return err
		}
		return peer.Write(embed)
	}
	peer, err := bundle.Build(ctx, source, bundle.ChosenEffort())
	if err != nil || export == "" {
		return err
	}
	files, err := site.New(os.DirFS(filepath.Join(source, "www", "static")), peer)
	if err != nil {
		return err
	}
	return files.Export(export)
}
