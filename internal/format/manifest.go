package format

import "laltweb/internal/storage"

// A Manifest is a file that says which shards make a dataset, whatever their names, as MDS's index.json does.
type Manifest struct {
	File *storage.File
	// Shards are the files that it lists and that are there, in order.
	Shards []*storage.File
	// Missing describes the shards that it lists and that are not there.
	Missing []string
}

// A Listing is a shard's entry in a [Manifest].
type Listing struct {
	*Manifest
	// Place is the shard's number in the manifest's Shards.
	Place int
	// Entry is what the manifest says that shapes the shard's index. It is part of the cache's key.
	Entry string
}
