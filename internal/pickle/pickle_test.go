package pickle

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// plain is the pickle of {"a": [1, -2, 70000, 2**40, 0.5, True, None], "b": ("x", b"y"), 3: ()}.
const plain = "\x80\x04\x95\x00\x00\x00\x00\x00\x00\x00\x00}\x94(" +
	"\x8c\x01a\x94]\x94(K\x01J\xfe\xff\xff\xffJp\x11\x01\x00\x8a\x06\x00\x00\x00\x00\x00\x01G?\xe0\x00\x00\x00\x00\x00\x00\x88Ne" +
	"\x8c\x01b\x94\x8c\x01x\x94C\x01y\x94\x86\x94" +
	"K\x03)u."

func TestLoad(t *testing.T) {
	got, err := Load([]byte(plain), 100)
	want := Dict{"a": &List{int64(1), int64(-2), int64(70000), int64(1 << 40), 0.5, true, nil}, "b": &List{"x", "y"}, int64(3): &List{}}
	if diff := cmp.Diff(any(want), got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for n := range len(plain) {
		if _, err := Load([]byte(plain[:n]), 100); !errors.Is(err, errCut) {
			t.Errorf("cut to %d bytes: %v", n, err)
		}
	}
	if _, err := Load([]byte(plain), 5); err == nil || !strings.Contains(err.Error(), "limit of 5 opcodes") {
		t.Errorf("past the limit: %v", err)
	}
}

func TestCodeIsRefused(t *testing.T) {
	for _, call := range []string{"\x80\x02cbuiltins\nprint\n)R.", "\x80\x04\x8c\x08builtins\x8c\x05print\x93)R."} {
		_, loadErr := Load([]byte(call), 100)
		_, streamErr := NewStream(strings.NewReader(call), "key", "numpy.dtype").Next()
		for _, err := range []error{loadErr, streamErr} {
			if err == nil || !strings.Contains(err.Error(), "pickles are never run") {
				t.Errorf("%q: %v", call, err)
			}
		}
	}
}

func TestStreamYieldsRecordsAndNotesCalls(t *testing.T) {
	// [row, row], where row is {"key": numpy.dtype("i8")} with the state 7.
	s := NewStream(strings.NewReader("\x80\x03](}q\x00X\x03\x00\x00\x00keycnumpy\ndtype\nC\x02i8\x85RK\x07bsh\x00e."), "key", "numpy.dtype")
	for range 2 {
		got, err := s.Next()
		if diff := cmp.Diff(Dict{"key": &Object{Name: "numpy.dtype", Args: List{"i8"}, State: int64(7)}}, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	}
	if _, err := s.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("after the last record: %v", err)
	}
}

func TestStreamForgetsOldValuesButNotItsKeys(t *testing.T) {
	const records = 5000
	record := "}\x94h\x00]\x94(" + strings.Repeat("K\x01", 500) + "es"
	s := NewStream(strings.NewReader("\x80\x04\x8c\x03key\x94"+strings.Repeat(record, records)+"."), "key")
	for i := range records {
		if _, err := s.Next(); err != nil {
			t.Fatal(i, err)
		}
	}
	if held := len(s.machine.memo.recent) + len(s.machine.memo.older); held > records {
		t.Errorf("%d of the %d values are still held", held, 2*records)
	}
}

func FuzzPickle(f *testing.F) {
	f.Add(plain)
	f.Add("\x80\x03](}q\x00X\x01\x00\x00\x00acnumpy\ndtype\n)RNbsh\x00e.")
	f.Fuzz(func(t *testing.T, data string) {
		_, loadErr := Load([]byte(data), len(data)+1)
		s := NewStream(strings.NewReader(data), "", "numpy.dtype")
		var err error
		records := -1
		for ; err == nil; records++ {
			_, err = s.Next()
		}
		if loadErr == nil && records == 0 && !errors.Is(err, io.EOF) {
			t.Errorf("it loads, but as a stream: %v", err)
		}
	})
}
