package api

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// verify holds an answer to the earlier ones of its revision, to a twin's, and to what its generation must hold.
func (s *soak) verify(ctx context.Context, q question, revision string, body []byte) {
	if revision == "" { // It is a list of all that is open, which changes.
		if !json.Valid(body) {
			s.Errorf("%s is not JSON: %.500s", q.path, body)
		}
		return
	}
	hash := xxh3.Hash(body)
	if earlier, seen, _ := s.answers.PeekOrAdd([2]string{revision, q.path}, hash); seen && earlier != hash {
		s.Errorf("%s has a second answer for one revision: %.500s", q.path, body)
	}
	s.compareWithTwin(ctx, q, revision, body)
	if q.dataset != "live" && q.dataset != "still" {
		return
	}
	switch route := q.route; {
	case strings.HasPrefix(route, "/samples"), strings.HasPrefix(route, "/export?length"), strings.HasSuffix(route, "size=64"):
		s.verifySamples(route, revision, body)
	case strings.HasPrefix(route, "/histogram"), strings.HasPrefix(route, "/groups"), strings.HasPrefix(route, "/map"), route == "/training":
		s.verifyTotals(route, revision, body)
	}
}

// compareWithTwin asks the server that has the same files at rest. A half-written file has no twin.
func (s *soak) compareWithTwin(ctx context.Context, q question, revision string, body []byte) {
	generation := int64(firstGeneration)
	if q.isLive() {
		var whole bool
		if generation, whole = s.wholeRevisions.Get(revision); !whole {
			return
		}
	}
	want, err := q.send(ctx, s.twins[generation], 0)
	switch {
	case ctx.Err() != nil || err != nil || want.StatusCode == http.StatusAccepted || want.StatusCode == http.StatusServiceUnavailable:
	case !bytes.Equal(body, bytes.ReplaceAll(want.body, []byte(want.Header.Get("X-Revision")), []byte(revision))):
		s.Errorf("%s in generation %d is\n%.2000s\nbut at rest it is\n%.2000s", q.path, generation, body, want.body)
	default:
		s.compared.Add(1)
	}
}

// verifyTotals checks that an answer's samples and tokens add up to those of its revision's generation.
func (s *soak) verifyTotals(route, revision string, body []byte) {
	var got struct {
		Counts, Tokens []int64
		Groups, Bins   []group
		Samples        int64 `json:"n_examples"`
		Trained        int64 `json:"n_trained_tokens"`
	}
	if err := json.Unmarshal(body, &got); err != nil {
		s.Errorf("%s: %v", route, err)
	}
	samples, tokens := got.Samples, got.Trained
	for i := range got.Counts {
		samples, tokens = samples+got.Counts[i], tokens+got.Tokens[i]
	}
	for _, part := range append(got.Groups, got.Bins...) {
		samples, tokens = samples+part.Samples, tokens+part.Tokens
	}
	if generation, known := s.generations.Get(revision); known {
		for i := range samples {
			tokens -= soakLength(generation, i)
		}
		if tokens != 0 {
			s.Errorf("%s is off by %d tokens in generation %d", route, tokens, generation)
		}
	}
}

func (s *soak) verifySamples(route, revision string, body []byte) {
	for line := range bytes.Lines(body) {
		var got struct {
			sampleJSON
			Samples []sampleJSON
		}
		if err := json.Unmarshal(line, &got); err != nil {
			s.Errorf("%s: %v", route, err)
		}
		if got.Tokens != nil {
			got.Samples = []sampleJSON{got.sampleJSON}
		}
		for _, sample := range got.Samples {
			g, known, _ := s.generations.PeekOrAdd(revision, sample.Tokens[0])
			if !known {
				g = sample.Tokens[0]
			}
			if !slices.Equal(sample.Tokens, slices.Repeat([]int64{g}, int(soakLength(g, sample.Index)))) {
				s.Errorf("%s mixes versions: sample %d of generation %d is %v", route, sample.Index, g, sample.Tokens)
			}
		}
	}
}
