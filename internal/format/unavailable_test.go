package format_test

import (
	"context"
	"strings"
	"syscall"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/flat"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

// A disturbedReader calls disturb before it indexes.
type disturbedReader struct {
	*flat.Stream
	disturb func() error
}

func (r disturbedReader) Index(ctx context.Context, task *format.Task) (*dataset.Layout, error) {
	if err := r.disturb(); err != nil {
		return nil, err
	}
	return r.Stream.Index(ctx, task)
}

// openDisturbed opens a sound shard and a disturbed one, of 2 tokens and a half.
func openDisturbed(t *testing.T, disturb func(*storage.File) error) ([]*dataset.Shard, error) {
	folder := storagetest.Folder(t, map[string][]byte{"a.bin": {1, 0}, "b.bin": {1, 0, 2, 0, 3}})
	var members []format.Member
	for _, name := range folder.Names() {
		file := folder.File(name)
		reader := &flat.Stream{File: file, DType: tensor.Uint16}
		members = append(members, format.Member{Header: &format.Header{Files: []*storage.File{file}, Reader: reader}})
	}
	members[1].Reader = disturbedReader{members[1].Reader.(*flat.Stream), func() error { return disturb(members[1].Files[0]) }}
	opener := format.Opener{Progress: new(dataset.Progress)}
	return opener.Open(t.Context(), members, format.Plan{SeqLen: 1})
}

func TestFaultOfTheMachineIsNoDamage(t *testing.T) {
	for _, cause := range []error{syscall.EMFILE, syscall.ENOMEM, syscall.EIO} {
		_, err := openDisturbed(t, func(file *storage.File) error { return &storage.ReadError{Name: file.Name(), Err: cause} })
		if !storage.IsUnavailable(err) || !strings.Contains(err.Error(), "this machine") {
			t.Errorf("%v: got %v", cause, err)
		}
	}
}

func TestUnfinishedRecordOfAGrowingShardIsNoDamage(t *testing.T) {
	shards, err := openDisturbed(t, func(file *storage.File) error {
		storagetest.Append(t, file.Path(), []byte{0})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if grown := shards[1]; grown.Problem != "" || grown.Samples().Tokens() != 2 || len(grown.Assumed) != 1 {
		t.Errorf("%d tokens, the problem %q and the notes %q", grown.Samples().Tokens(), grown.Problem, grown.Assumed)
	}
}
