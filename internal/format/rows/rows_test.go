package rows_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format"
	"laltweb/internal/format/rows"
)

// render writes each sample's ids, with a - for an ignored label and [ ] around each example of a packed row.
func render(t *testing.T, d *dataset.Dataset) string {
	var samples []string
	for _, s := range datasettest.Read(t, d) {
		words := make([]string, len(s.Tokens))
		for i, id := range s.Tokens {
			if words[i] = fmt.Sprint(id); s.Labels != nil && s.Labels[i] == dataset.IgnoredLabel {
				words[i] = "-" + words[i]
			}
		}
		for _, example := range s.Examples() {
			if s.Shard.Packed() && example.Start < example.End {
				words[example.Start] = "[" + words[example.Start]
				words[example.End-1] += "]"
			}
		}
		samples = append(samples, strings.Join(words, " "))
	}
	if d.Side == dataset.Chosen {
		return strings.Join(samples, ", ") + " / " + render(t, d.Partner)
	}
	return strings.Join(samples, ", ")
}

func TestWritersColumns(t *testing.T) {
	column := func(name string) func(*format.Settings) { return func(s *format.Settings) { s.Column = name } }
	mask := func(name string) func(*format.Settings) { return func(s *format.Settings) { s.MaskColumn = name } }
	for name, c := range map[string]struct {
		table string
		set   func(*format.Settings)
		// want is the samples. The others are parts of the notes and the faults.
		want, assumed, fault string
		hidesPrompts         bool
	}{
		"tokens":           {table: `{"tokens": [[1,2]], "labels": [[-100,2]]}`, want: "-1 2", assumed: `the mask is column "labels"`},
		"input_ids first":  {table: `{"tokens": [[9]], "input_ids": [[1]]}`, want: "1"},
		"labels over mask": {table: `{"input_ids": [[1,2]], "labels": [[1,2]], "loss_mask": [[0,1]]}`, want: "1 2", assumed: `"loss_mask" looks like a mask`},
		"two masks": {
			table: `{"input_ids": [[1,2,3]], "assistant_masks:int8": [[0,1,1]], "completion_mask:int64": [[1,0,1]]}`,
			want:  "-1 -2 3", assumed: "where all are 1", hidesPrompts: true,
		},
		"weights":      {table: `{"input_ids": [[1,2]], "loss_mask:float64": [[0,1]]}`, want: "-1 2", assumed: "loss_mask"},
		"user's mask":  {table: `{"input_ids": [[1,2]], "labels": [[1,2]], "keep": [[1,0]]}`, set: mask("keep"), want: "1 -2", assumed: `"labels" looks like`},
		"user's label": {table: `{"input_ids": [[1,2]], "my_labels": [[1,-100]]}`, set: mask("my_labels"), want: "1 -2", assumed: "my_labels"},
		"short labels": {
			table: `{"input_ids": [[1,2],[3,4],[5]], "labels:uint16": [[1,2],[3],[5,6]]}`, want: "1 2, 3 -4, 5", assumed: "labels",
			fault: `bad_labels [{1 3}]: in row 1, column "labels" has a length of 1, where the ids have 2, the first of 2 rows`,
		},
		"labels without the padding": {
			table: `{"input_ids": [[1,2,0,0,0]], "labels": [[-100,2]]}`, want: "-1 2 -0 -0 -0", assumed: "the mask is", fault: "bad_labels [{0 1}]",
		},
		"a translation":   {table: `{"input_ids": [[1,2,3,4,5]], "labels": [[7,8]]}`, want: "1 2 3 4 5", assumed: "another sequence"},
		"short attention": {table: `{"input_ids": [[1,2]], "attention_mask": [[1]]}`, want: "1 2", fault: "bad_mask [{0 1}]"},

		"lengths":   {table: `{"input_ids": [[1,2,3],[4]], "seq_lengths": [[2,1],[1]]}`, want: "[1 2] [3], [4]", assumed: `"seq_lengths" divides`},
		"positions": {table: `{"input_ids": [[1,2,3,4,9],[9,9,5,6]], "position_ids": [[0,1,0,1,0],[1,1,0,1]]}`, want: "[1 2] [3 4] 9, 9 9 [5 6]", assumed: "divides"},
		"padding that counts": {
			table: `{"input_ids": [[1,2,9,9],[3,4,9,9],[5,6,7,8]], "labels": [[1,2,-100,-100],[3,4,9,9],[5,6,-100,-100]], "position_ids": [[0,1,0,1],[0,1,0,1],[0,1,0,1]]}`,
			want:  "[1 2] -9 -9, [3 4] [9 9], [5 6] [-7 -8]", assumed: "divides",
		},
		"positions that only count": {table: `{"input_ids": [[1,2],[3]], "position_ids": [[0,1],[0]]}`, want: "1 2, 3"},
		"numbers":                   {table: `{"input_ids": [[1,2,3,9]], "attention_mask": [[1,1,2,0]]}`, want: "[1 2] [3] 9", assumed: "divides"},
		"starts": {
			table: `{"input_ids": [[1,2,3,4,5]], "loss_mask": [[0,1,1,1,1]], "seq_start_id": [[0,3]]}`,
			want:  "[-1 -2 3] [-4 5]", assumed: "is shifted",
		},
		"lengths and padding": {
			table: `{"input_ids": [[1,2,9]], "seq_lengths": [[1,1]], "attention_mask": [[1,1,0]]}`, want: "[1] [2] 9", assumed: "divides",
		},
		"lengths fall short": {
			table: `{"input_ids": [[1,2,3],[4,5]], "seq_lengths": [[1,1],[1,1]]}`, want: "[1 2 3], [4] [5]", assumed: "divides",
			fault: `bad_mask [{0 1}]: in row 0, column "seq_lengths" adds up to 2, but the row has 3 tokens`,
		},
		"lengths run over":    {table: `{"input_ids": [[1,2]], "seq_lengths": [[1,2]]}`, want: "1 2", fault: "an example of 2 tokens"},
		"starts fall":         {table: `{"input_ids": [[1,2,3]], "seq_start_id": [[0,2,1]]}`, want: "1 2 3", fault: "has the start 1"},
		"positions jump":      {table: `{"input_ids": [[1,2,3,4]], "position_ids": [[0,1,5,6]]}`, want: "1 2 3 4", fault: "jumps from 1 to 5 at position 2"},
		"positions are zeros": {table: `{"input_ids": [[1,2]], "position_ids": [[0,0]]}`, want: "1 2", fault: "never counts up"},
		"unpacked": {
			table: `{"input_ids": [[1,2],[3,4,5]], "seq_lengths": [[1,1],[9]]}`, set: func(s *format.Settings) { s.Unpack = true },
			want: "1, 2, 3 4 5", assumed: "divides", fault: "bad_mask [{2 3}]",
		},

		"DPO": {
			table: `{"prompt_ids:int64": [[1,2],[]], "chosen_ids": [[3],[6]], "rejected_ids": [[4,5],[]]}`,
			want:  "-1 -2 3, 6 / -1 -2 4 5, ", assumed: `"prompt_ids", masked`, hidesPrompts: true,
		},
		"reward": {table: `{"input_ids_chosen": [[1,2]], "input_ids_rejected": [[1,3]]}`, want: "1 2 / 1 3"},
		"pairs with labels have their prompts": {
			table: `{"prompt_input_ids": [[1]], "chosen_input_ids": [[1,2]], "chosen_labels": [[-100,2]],
				"rejected_input_ids": [[1,3]], "rejected_labels": [[-100,3]]}`,
			want: "-1 2 / -1 3", assumed: "chosen_labels",
		},
		"KTO": {table: `{"prompt_ids": [[1]], "completion_ids": [[2]], "KL_completion_ids": [[3]]}`, want: "-1 2", assumed: "masked", hidesPrompts: true},
		"older KTO": {
			table: `{"prompt_input_ids": [[1]], "answer_input_ids": [[2]], "completion_input_ids": [[1,2,7]], "completion_labels": [[-100,2,7]]}`,
			want:  "-1 2 7", assumed: "completion_labels",
		},
		"one column of a pair": {table: `{"prompt_ids": [[1]], "chosen_ids": [[3]], "rejected_ids": [[4]]}`, set: column("chosen_ids"), want: "3"},
		"companions follow the prefix": {
			table: `{"input_ids": [[1]], "labels": [[1]], "chosen_input_ids": [[3]], "chosen_labels": [[-100]]}`, set: column("chosen_input_ids"),
			want: "-3", assumed: `the mask is column "chosen_labels"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			d, err := open(t, parse(t, c.table), c.set)
			if err != nil {
				t.Fatal(err)
			}
			shard, faults := d.Shards[0], ""
			for _, fault := range shard.Faults {
				faults += fmt.Sprintf("%s %v: %s", fault.Code, fault.Samples, fault.Message)
			}
			if got := render(t, d); got != c.want || shard.Mask.HidesPrompts != c.hidesPrompts {
				t.Errorf("the samples are %q with the mask %+v, want %q", got, shard.Mask, c.want)
			}
			for got, want := range map[*string]string{new(strings.Join(shard.Assumed, "; ")): c.assumed, &faults: c.fault} {
				if !strings.Contains(*got, want) || want == "" && *got != "" {
					t.Errorf("got %q, want %q", *got, want)
				}
			}
		})
	}
}

func TestTablesWithoutIDs(t *testing.T) {
	reader := rows.Reader{Table: newTable(t, parse(t, `{"words": [[1]], "weights:float32": [[1]]}`))}
	for column, noIDs := range map[string]bool{"": true, "absent": true, "weights": false} {
		_, err := reader.Sides(column)
		if _, is := errors.AsType[format.NoIDs](err); is != noIDs || !strings.Contains(fmt.Sprint(err), `lists of integers: "words"`) {
			t.Errorf("--column %q: %v", column, err)
		}
	}
	_, err := open(t, parse(t, `{"input_ids": [[1]], "keep": [[1]]}`), func(s *format.Settings) { s.MaskColumn = "kept" })
	if !strings.Contains(fmt.Sprint(err), `--mask-column needs a column with a number for each id, but there is no column "kept"`) {
		t.Errorf("a mask that is absent: %v", err)
	}
}

func TestOtherColumnsAreThoseNotInUse(t *testing.T) {
	d, err := open(t, parse(t, `{"prompt_ids": [[1]], "chosen_ids": [[3]], "rejected_ids": [[4]], "scores": [[5]]}`), nil)
	if err != nil {
		t.Fatal(err)
	}
	if others := d.OtherFields(); len(others) != 1 || others[0].Name != "scores" || d.Partner.Partner != d {
		t.Errorf("the other columns are %v", others)
	}
}

// Each example is a prompt, the header's last id 7, an answer and the end marker 2, which is also the pad id.
func TestNeMosShiftAndPadding(t *testing.T) {
	for _, shifted := range []bool{true, false} {
		for _, multiple := range []int{0, 4} {
			table, want := lists{}, []string{}
			for i := range int64(20) {
				ids := slices.Concat(slices.Repeat([]int64{30 + i}, int(1+i%4)), []int64{7, 50 + i, 2})
				mask := append(make([]int64, len(ids)-2), 1, 1)
				text := fmt.Sprintf("[%s-7 %d 2]", strings.Repeat(fmt.Sprintf("-%d ", 30+i), int(1+i%4)), 50+i)
				for multiple > 0 && len(ids)%multiple != 1 {
					ids, mask, text = append(ids, 2), append(mask, 0), text+" -2"
				}
				if shifted {
					mask = append(mask[1:], 0)
				}
				table["input_ids"] = append(table["input_ids"], slices.Repeat(ids, 2))
				table["loss_mask"] = append(table["loss_mask"], slices.Repeat(mask, 2))
				table["seq_start_id"] = append(table["seq_start_id"], []int64{0, int64(len(ids))})
				want = append(want, text+" "+text)
			}
			if !shifted && multiple > 0 {
				continue // The writers that pad all shift.
			}
			d, err := open(t, table, nil)
			if err != nil {
				t.Fatal(err)
			}
			if got := render(t, d); got != strings.Join(want, ", ") {
				t.Errorf("shifted %v, padded to %d:\n got %s\nwant %s", shifted, multiple, got, strings.Join(want, ", "))
			}
		}
	}
}

func TestUnpackedExamplesLoseTheirNumbers(t *testing.T) {
	d, err := open(t, parse(t, `{"input_ids": [[1,2,3]], "attention_mask": [[1,2,2]]}`), func(s *format.Settings) { s.Unpack = true })
	if err != nil {
		t.Fatal(err)
	}
	if got := datasettest.Read(t, d)[1].Attention; !slices.Equal(got, []int64{1, 1}) {
		t.Errorf("the second example's attention is %v", got)
	}
}
