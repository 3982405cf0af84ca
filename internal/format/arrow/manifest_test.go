package arrow

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"laltweb/internal/format"
	"laltweb/internal/storage/storagetest"
)

func TestManifests(t *testing.T) {
	const first, second = "data-00000-of-00002.arrow", "data-00001-of-00002.arrow"
	state := func(names ...string) string {
		return "\ufeff{\r\n\"_data_files\": [{\"filename\": \"" + strings.Join(names, `"}, {"filename": "`) + "\"}]\r\n}"
	}
	const taken, passedOver, notOurs = "taken", "passed over", "not ours"
	for _, c := range []struct {
		state, dict, probed string
		named               bool
		want                string
	}{
		{state: state(first), probed: first, want: taken},
		{state: state(strings.ToUpper(first)), probed: first, want: taken},
		{state: state(first), probed: "cache-1.arrow", want: passedOver},
		{state: state(first), probed: "cache-1.arrow", named: true, want: taken},
		{state: `{"step": 3}`, probed: "cache-1.arrow", want: taken},
		{state: `{"_data_fi`, probed: first, want: "state.json is not as save_to_disk writes it"},
		{state: `{"_data_fi`, probed: stateName, want: notOurs},
		{state: state(first, second), probed: stateName, want: passedOver}, // The numbers show the gap.
		{state: state(second), probed: stateName, want: `lists "` + second + `", which is missing`},
		{state: state(first, "more.arrow"), probed: stateName, want: `lists "more.arrow", which is missing`},
		{state: state(first, "train/../"+first), probed: stateName, want: "which is missing"},
		{dict: `{"splits": ["train"]}`, probed: dictName, want: passedOver},
		{dict: `{"splits": ["train", "test"]}`, probed: dictName, want: `lists "test", which is missing`},
	} {
		file := storagetest.Memory(t, map[string][]byte{
			first: nil, "cache-1.arrow": nil, stateName: []byte(c.state), dictName: []byte(c.dict), "train/state.json": nil,
		}).File(c.probed)
		header, err := Probe(&format.Candidate{File: file, Named: c.named, Shared: &sync.Map{}})
		got := notOurs
		if _, known := errors.AsType[format.NotData](err); known {
			got = passedOver
		} else if err != nil {
			got = err.Error()
		} else if header != nil {
			got = taken
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestProbeGoesByContentToo(t *testing.T) {
	stream := writer{}.write(t, newColumn(t, "input_ids", int32s, someRows))
	for head, want := range map[string]bool{string(stream): true, fileMagic: true, strings.Repeat(continuation, 40): false, "": false} {
		file := storagetest.Memory(t, map[string][]byte{"data.bin": []byte(head)}).File("data.bin")
		if header, err := Probe(&format.Candidate{File: file, Head: []byte(head), Named: true}); err != nil || (header != nil) != want {
			t.Errorf("%.12q: %v, %v", head, header, err)
		}
	}
}
