package watch

import (
	"encoding/xml"
	"net/url"
	"path"
	"path/filepath"
	"slices"

	"example.com/pathcast/internal/command/folder"
	"example.com/pathcast/internal/kv"
)

// This file reads what the first release stored. That had one bucket for all
// networks, and queued documents that could give an address away.

const (
	unfiledBucket = format
	heirsKey      = "heirs" // the networks that the bucket may be for; any, if there are none
)

// nameHeirs notes which networks the folder's peer had been in, before this run adds one.
func (r *Records) nameHeirs() error {
	unfiled := r.bucket(unfiledBucket)
	var heirs []string
	if err := unfiled.load(heirsKey, &heirs); heirs != nil || err != nil {
		return err
	}
	peerFile, err := kv.OpenFile(filepath.Join(r.dir, "peer.db"))
	if err != nil {
		return storageError(r.dir, err)
	}
	defer peerFile.Close()
	if heirs, err = peerFile.Buckets(); err != nil {
		return storageError(r.dir, err)
	}
	return unfiled.write(map[string]any{heirsKey: append([]string{}, heirs...)})
}

// inherit gives the bucket, for good, to the first of its heirs that asks.
func (r *Records) inherit(network string) (bool, error) {
	unfiled := r.bucket(unfiledBucket)
	var heirs []string
	if err := unfiled.load(heirsKey, &heirs); heirs == nil || len(heirs) > 0 && !slices.Contains(heirs, network) {
		return false, err
	} else if len(heirs) == 1 {
		return true, nil
	}
	return true, unfiled.write(map[string]any{heirsKey: []string{network}})
}

// vet returns a document of that release's queue as it would be queued today.
// The queue does not say where it came from, so its name is kept only if a
// watched file has it.
func vet(old queuedDocument, all []*followed) queuedDocument {
	vetted := queuedDocument{slot: old.slot, Name: "document.xml", Bytes: old.Bytes}
	var s status
	if old.UnvettedName == statusName && xml.Unmarshal(old.Bytes, &s) == nil {
		label, title := folderLabel, ""
		if address, err := url.Parse(s.Source); err == nil && address.Host != "" {
			label, title = address.Hostname(), publicTitle(s.Title, address)
		}
		vetted.Name, vetted.Bytes = statusName, status{State: s.State, Source: label, Title: title, Since: s.Since}.document()
		return vetted
	}
	for _, f := range all {
		switch source := f.Source.(type) {
		case *urlSource:
			if path.Base(source.address.Path) == old.UnvettedName || source.label() == old.UnvettedName {
				vetted.Name = f.state.documentName()
				return vetted
			}
		case *folderSource:
			entries, _ := source.list() // its polls report that
			if slices.ContainsFunc(entries, func(e folder.Entry) bool { return filepath.Base(e.Path) == old.UnvettedName }) {
				vetted.Name = old.UnvettedName
			}
		}
	}
	return vetted
}
