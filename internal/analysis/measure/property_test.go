package measure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"laltweb/internal/dataset"
)

func wantEqual(r *rapid.T, what string, want, got any, err error) {
	r.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty(), cmpopts.EquateApprox(1e-9, 1e-9)); diff != "" || err != nil {
		r.Fatalf("%s: %v (-want +got):\n%s", what, err, diff)
	}
}

func TestMeasuresFollowTheirDefinitions(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := drawSpecimen(t, r)
		for _, name := range []string{"length", "trained", "distinct", "repeated", "bytes_per_token", "surprisal"} {
			series, want := s.series(t, r, name), s.naive(name)
			var got []float64
			err := series.each(t.Context(), func(values run) error {
				got = append(got, values.Numbers...)
				return nil
			})
			wantEqual(r, name, want, got, err)
			if last := s.Data.Len() - 1; last >= 0 {
				got, err = series.Of(t.Context(), []int64{last, 0})
				wantEqual(r, name+" alone", []float64{want[last], want[0]}, got, err)
			}
		}
	})
}

func TestWhereAgreesWithGo(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := drawSpecimen(t, r)
		series, operand := s.series(t, r, "distinct"), rapid.SampledFrom([]float64{0.2, 0.25, 0.5, 1, 0, -1, math.Inf(1), math.Inf(-1)}).Draw(r, "operand")
		for text, holds := range map[string]func(float64) bool{
			fmt.Sprint("= ", operand): func(x float64) bool { return x == operand },
			fmt.Sprint("!=", operand): func(x float64) bool { return x != operand },
			fmt.Sprint("<", operand):  func(x float64) bool { return x < operand },
			fmt.Sprint("<=", operand): func(x float64) bool { return x <= operand },
			fmt.Sprint(">", operand):  func(x float64) bool { return x > operand },
			fmt.Sprint(">=", operand): func(x float64) bool { return x >= operand },
			"=null":                   math.IsNaN,
			"!=null":                  finite,
		} {
			var want []int64
			for sample, value := range s.naive("distinct") {
				if holds(value) {
					want = append(want, int64(sample))
				}
			}
			comparison, _ := ParseComparison("distinct " + text)
			got, err := series.Where(t.Context(), comparison)
			wantEqual(r, text, want, slices.Collect(got.All()), err)
		}
	})
}

func TestAnyWindowOfTheOrderIsThatOfAStableSort(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := drawSpecimen(t, r)
		selected, want := s.drawSelection(r)
		values, sign := s.naive("distinct"), rapid.SampledFrom([]float64{1, -1}).Draw(r, "sign")
		slices.SortStableFunc(want, func(a, b int64) int { return cmp.Compare(-sign*values[b], -sign*values[a]) }) // NaN is lowest.
		from, n := rapid.IntRange(0, max(len(want)-1, 0)).Draw(r, "from"), rapid.IntRange(1, 9).Draw(r, "n")
		got, err := s.series(t, r, "distinct").Sort(t.Context(), selected, sign < 0, int64(from), n)
		wantEqual(r, "order", want[from:min(from+n, len(want))], got, err)
	})
}

func TestHistogramsCountEachSampleInItsBin(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s, name := drawSpecimen(t, r), rapid.SampledFrom([]string{"trained", "repeated"}).Draw(r, "name")
		selected, listed := s.drawSelection(r)
		bins, values := rapid.IntRange(1, 9).Draw(r, "bins"), s.naive(name)
		got, err := s.series(t, r, name).Histogram(t.Context(), selected, bins, rapid.Bool().Draw(r, "log"))
		want := Histogram{Edges: got.Edges, Counts: make([]int64, len(got.Counts)), Tokens: make([]int64, len(got.Counts))}
		for _, sample := range listed {
			if math.IsNaN(values[sample]) {
				want.Missing++
			}
			for i := range want.Counts {
				closed := name == "repeated" && i == len(want.Counts)-1
				if x := values[sample]; got.Edges[i] <= x && (x < got.Edges[i+1] || closed && x == got.Edges[i+1]) {
					want.Counts[i]++
					want.Tokens[i] += int64(len(s.samples[sample]))
				}
			}
		}
		wantEqual(r, "histogram", want, got, err)
		if len(got.Counts) > bins || !slices.IsSorted(got.Edges) {
			r.Fatalf("%d bins have the edges %v", bins, got.Edges)
		}
	})
}

func TestGroupsAddUpTheirSamples(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := drawSpecimen(t, r)
		selected, listed := s.drawSelection(r)
		named, trained := dataset.NewSelection(s.Data.Len()), s.naive("trained")
		var want []*Group
		for _, sample := range listed {
			length := int64(len(s.samples[sample]))
			i := slices.IndexFunc(want, func(g *Group) bool { return g.Value == length })
			if i < 0 {
				i, want = len(want), append(want, &Group{Value: length, Totals: Totals{Findings: map[string]int64{}}})
			}
			want[i].Samples++
			want[i].Tokens += length
			want[i].Trained += int64(trained[sample])
			if sample%5 == 0 {
				named.Add(sample)
				want[i].Findings["fifth"]++
			}
		}
		got, err := s.series(t, r, "length").Groups(t.Context(), selected, s.series(t, r, "trained"), Findings{"fifth": named})
		wantEqual(r, "groups", want, got, err)
	})
}

func TestTheMapDescribesEachStretch(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := drawSpecimen(t, r)
		m := NewMap(s.Data, rapid.Int64Range(1, 9).Draw(r, "bins"), nil)
		err := cmp.Or(m.AddMeans(t.Context(), s.series(t, r, "trained")), m.AddDivergences(t.Context(), s.Data, s.counts, nil))
		var next int64
		for _, got := range m {
			want := Stretch{First: next, Totals: Totals{Samples: got.Samples}, Means: map[string]*float64{"trained": new(0.0)}}
			own := counts{}
			for ; next < want.samples().End; next++ {
				*want.Means["trained"] += s.naive("trained")[next] / float64(got.Samples)
				for _, id := range s.samples[next] {
					own[id]++
					want.Tokens++
				}
			}
			if want.Tokens > 0 {
				want.Divergence = new(jensenShannon(own, s.counts, want.Tokens, s.Data.Tokens()))
			}
			wantEqual(r, "stretch", want, got, err)
		}
		wantEqual(r, "samples", s.Data.Len(), next, err)
	})
}

// jensenShannon is the entropy of the mixture less the mean of the entropies.
func jensenShannon(part, whole counts, partTokens, wholeTokens int64) (bits float64) {
	entropy := func(p float64) float64 { return -p * math.Log2(max(p, 1e-300)) }
	for id := range whole {
		p, q := float64(part[id])/float64(partTokens), float64(whole[id])/float64(wholeTokens)
		bits += entropy((p+q)/2) - (entropy(p)+entropy(q))/2
	}
	return bits
}
