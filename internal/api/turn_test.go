package api

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/export"
	"laltweb/internal/query"
)

func TestAClientThatLeavesStopsWaitingForItsTurn(t *testing.T) {
	slots := make(chan struct{}, 1)
	ctx, leave := context.WithCancel(t.Context())
	first := &request{turn: turn{slots: slots}}
	second := &request{Request: httptest.NewRequestWithContext(ctx, http.MethodGet, "/", http.NoBody), ctx: ctx, turn: turn{slots: slots}}
	if err := first.awaitTurn(); err != nil {
		t.Fatal(err)
	}
	leave()
	if err := second.awaitTurn(); err == nil || second.turn.held {
		t.Errorf("got %v, and the turn: %t", err, second.turn.held)
	}
}

func TestASampleDoesNotWaitForThoseWithColumns(t *testing.T) {
	s := &server{sampleTurns: make(chan struct{}, 1), rowTurns: make(chan struct{}, 1)}
	gone, leave := context.WithCancel(t.Context())
	leave() // Any request that would have to wait fails.
	ask := func(include export.Include) error {
		rq := &request{Request: httptest.NewRequestWithContext(gone, http.MethodGet, "/", http.NoBody), ctx: gone, server: s}
		return rq.goAhead(&query.SampleList{Data: &dataset.Dataset{Decodes: true}, View: query.View{Include: include}})
	}
	if err := ask(export.Include{Columns: true}); err != nil {
		t.Fatal(err)
	}
	if err := ask(export.Include{Columns: true}); err == nil {
		t.Error("two samples with columns share one turn")
	}
	if err := ask(export.Include{Text: true}); err != nil {
		t.Errorf("a sample without columns got %v", err)
	}
}
