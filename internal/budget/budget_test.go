package budget

import (
	"context"
	"errors"
	"testing"
)

func TestWorkLargerThanTheAccountRunsAlone(t *testing.T) {
	account := NewAccount(100)
	release, err := account.Reserve(t.Context(), 1000)
	if err != nil {
		t.Fatal(err)
	}
	if _, ok := account.TryReserve(1); ok || account.Reserved() != 100 {
		t.Error("a byte was left")
	}
	impatient, giveUp := context.WithCancel(t.Context())
	giveUp()
	if _, err := account.Reserve(impatient, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if release(); account.Reserved() != 0 {
		t.Errorf("%d bytes are still reserved", account.Reserved())
	}
	if _, ok := account.TryReserve(100); !ok {
		t.Error("the bytes did not come back")
	}
}

func TestTheAccountsAddUpToTheBudget(t *testing.T) {
	const total = 256 << 20
	Set(total)
	if sum := Analyses.Limit() + Pages.Limit() + Replies.Limit() + Results.Limit(); sum != total {
		t.Errorf("they hold %d bytes", sum)
	}
}
