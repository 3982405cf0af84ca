package losslog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"laltweb/internal/format/jsonvalue"
)

// maxJSONBytes bounds a file that is read whole.
const maxJSONBytes = 512 << 20

// A record is the Trainer's trainer_state.json, or one entry of its history.
type record struct {
	History  []record    `json:"log_history"`
	MaxSteps int64       `json:"max_steps"`
	Step     *float64    `json:"step"`
	Loss     pythonFloat `json:"loss"`
}

// A pythonFloat is a number, or in quotes one that JSON cannot write. It is empty when absent.
type pythonFloat string

func (f *pythonFloat) UnmarshalJSON(data []byte) error {
	*f = pythonFloat(strings.Trim(string(data), `"`))
	return nil
}

// readJSON reads a trainer_state.json, or objects with a step and a loss, one after another.
func readJSON(log *Log, text io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(text, maxJSONBytes+1))
	if err != nil {
		return err
	} else if len(data) > maxJSONBytes {
		return fmt.Errorf("it is over the limit of %d bytes for JSON", maxJSONBytes)
	}
	data = jsonvalue.ReplaceNonFinite(data, strconv.Quote)
	isState := false
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var r record
		if err := decoder.Decode(&r); errors.Is(err, io.ErrUnexpectedEOF) && len(log.Points) > 0 {
			break // The last line is half written.
		} else if err != nil {
			return err
		}
		log.Planned, isState = max(log.Planned, r.MaxSteps), isState || r.History != nil
		for _, entry := range append(r.History, r) {
			if loss, ok := parseLoss(string(entry.Loss)); ok && entry.Step != nil && isStep(*entry.Step) {
				if err := log.add(int64(*entry.Step), loss); err != nil {
					return err
				}
			}
		}
	}
	if len(log.Points) == 0 && !isState {
		return errors.New("it has neither a log_history nor objects with a step and a loss")
	}
	return nil
}
