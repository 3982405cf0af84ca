package duplicates

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Package checks tests the matching against a naive version, along with the pass that records the hashes.

func TestRankingKeepsTheLargestGroups(t *testing.T) {
	var r ranking
	for i := range int64(3 * maxGroups) {
		r.add(Group{Count: 2 + i%3, Samples: []int64{i}})
	}
	r.cut()
	if diff := cmp.Diff([]Group{{4, []int64{2}}, {4, []int64{3*maxGroups - 1}}}, []Group{r.groups[0], r.groups[len(r.groups)-1]}); diff != "" {
		t.Errorf("the ends (-want +got):\n%s", diff)
	}
}
