package api

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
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
