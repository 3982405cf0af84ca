package catalog

import "laltweb/internal/discover"

// PassedOver is a file that may hold data, and that is in no dataset.
type PassedOver = discover.PassedOver

// PassedOver returns those of the last search, in order. The slice must not be changed.
func (c *Catalog) PassedOver() []PassedOver { return *c.passedOver.Load() }

// search returns what discovery needs of the options.
func (o *Options) search() discover.Search {
	columns := map[string]string{}
	for name, settings := range o.PerDataset {
		columns[name] = settings.over(o.Settings).Column
	}
	return discover.Search{Sources: o.Sources, Only: o.Only, AllowEmpty: o.Watch, Column: o.Settings.Column, Columns: columns}
}
