package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"laltweb/internal/storage"
)

// load looks at the sources afresh, and replaces the datasets that differ.
// At the start a faulty source or tokenizer is the user's to correct; later it
// is something that happened to the files, and the rest goes on.
func (c *Catalog) load(snapshot *storage.Snapshot) error {
	starting := c.snapshot == nil
	found, err := discover(snapshot, &c.options)
	models, modelErr := c.options.openModels(snapshot)
	if err = errors.Join(err, modelErr); starting && err != nil {
		c.warnOfUnread(found.unread)
		return err
	} else if err != nil {
		found.unread = append(found.unread, err)
	}
	c.warnOfUnread(found.unread)
	groups := groupShards(found.shards)
	c.names.assign(groups)

	old, next := c.entries.Load().byName, make(map[string]*Entry, len(groups))
	others := c.options.Share.others(groups)
	for _, g := range groups {
		e, err := c.newEntry(snapshot, g, models)
		if starting && err != nil {
			return fmt.Errorf("%s: %w", g.name, err)
		}
		e.others = others
		if current := old[e.Name]; current != nil && current.keepsPlaceOver(e) {
			e = current
		}
		next[e.Name] = e
	}
	if err := snapshot.Err(); err != nil {
		return err // An outage must not pass for files that were removed.
	}
	sorted := slices.SortedFunc(maps.Values(next), func(a, b *Entry) int { return compareNaturally(a.Name, b.Name) })
	for _, e := range sorted {
		if old[e.Name] != e {
			e.start()
		}
	}
	c.snapshot, c.loadedAt = snapshot, time.Now()
	c.entries.Store(&entrySet{byName: next, sorted: sorted})
	c.replaceTensors(append(found.tensors, models.files()...))
	for name, e := range old {
		if next[name] != e {
			e.retire()
		}
		if next[name] == nil {
			c.options.Log.Info().Str("dataset", name).Msg("removed")
		}
	}
	return nil
}

// warnOfUnread logs what the last search did not already.
func (c *Catalog) warnOfUnread(reasons []error) {
	unread := map[string]bool{}
	for _, err := range reasons {
		if unread[err.Error()] = true; !c.unread[err.Error()] {
			c.options.Log.Warn().Err(err).Msg("passed over what cannot be read")
		}
	}
	c.unread = unread
}
