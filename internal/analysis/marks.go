package analysis

// A mark is something that the scan notes of a sample. Checks choose among the
// marks once they see the whole dataset.
type mark int

const (
	outOfRange mark = iota
	repeatedRun
	doubleBOS
	spellsSeparator // spells one that is not also HTML
	spellsHTML      // spells <s> or </s>
	spellsEither
	empty
	padded
	allMasked
	eosUntrained
	lacksBOS
	lacksEOS
	lacksEither
	lacksBoth
	markCount
)

// marked are the samples of a shard that have one mark.
type marked struct {
	Count    int64
	Examples examples
	Parts    []packedBitmap
}

func (m *marked) merge(other marked) {
	m.Count += other.Count
	m.Examples.add(other.Examples...)
	m.Parts = append(m.Parts, other.Parts...)
}
