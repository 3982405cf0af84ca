package main

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

type healthCommand struct {
	addressFlag
}

func (cmd *healthCommand) Run(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+reachableAt(cmd.address())+"/healthz", http.NoBody)
	if err != nil {
		return usageError{err}
	}
	client := http.Client{Timeout: 3 * time.Second, Transport: &http.Transport{}} // with no proxy
	reply, err := client.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("/healthz answered %s", reply.Status)
	}
	return nil
}
