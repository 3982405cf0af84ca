package catalog

import (
	"errors"
	"fmt"
	"time"

	"laltweb/internal/storage"
)

// load looks at the sources afresh, and replaces the datasets that differ.
// At the start a faulty source or tokenizer is the user's to correct; later it
// is something that happened to the files, and the rest goes on.
func (c *Catalog) load(snapshot *storage.Snapshot) error {
	starting := c.snapshot == nil
	found, err := c.options.search().Run(snapshot)
	models, modelErr := c.options.openModels(snapshot)
	if err = errors.Join(err, modelErr); starting && err != nil {
		c.warnOfUnread(found.Unread)
		return err
	} else if err != nil {
		found.Unread = append(found.Unread, err)
	}
	c.warnOfUnread(found.Unread)
	runSources := c.findRunSources(snapshot, &found)
	c.names.Assign(found.Groups)

	entries, others := make([]*Entry, len(found.Groups)), c.options.Share.Others(found.Groups)
	for i, g := range found.Groups {
		if entries[i], err = c.newEntry(snapshot, g, models, runSources.dtypes[g]); starting && err != nil {
			return fmt.Errorf("%s: %w", g.Name, err)
		}
		entries[i].others = others
	}
	if err := snapshot.Err(); err != nil {
		return err // An outage must not pass for files that were removed.
	}
	c.snapshot, c.loadedAt = snapshot, time.Now()
	c.passedOver.Store(&found.PassedOver)
	for _, name := range c.entries.replace(c, entries) {
		c.options.Log.Info().Str("dataset", name).Msg("removed")
	}
	c.tensors.replace(c, c.newTensorFiles(append(found.Tensors, models.files()...)))
	runs, err := c.newRuns(runSources)
	if c.runs.replace(c, runs); starting {
		return err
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
