package dataset

// A Side is the half of a preference pair that a dataset serves, or "" if it is no pair.
type Side string

// The sides. A dataset's name ends in a dot and its side.
const (
	Chosen   Side = "chosen"
	Rejected Side = "rejected"
)

// Other returns the side that a pair's partner has.
func (s Side) Other() Side {
	if s == Chosen {
		return Rejected
	}
	return Chosen
}

// joinPartners gives a dataset of pairs its side and its partner.
func (d *Dataset) joinPartners() {
	var partners []*Shard
	for _, shard := range d.Shards {
		if shard.Partner == nil {
			partners = append(partners, shard) // It failed, so it has no samples on either side.
			continue
		}
		d.Side, partners = shard.Side, append(partners, shard.Partner)
	}
	if d.Side != "" {
		d.Partner = join(partners, d.Tokenization)
		d.Partner.Side, d.Partner.Partner = d.Side.Other(), d
	}
}
