package export

import (
	"archive/tar"
	"cmp"
	"context"
	"io"
	"path"
	"time"

	"laltweb/internal/dataset"
)

// A File is one of those that an export writes.
type File struct {
	// Name is a base name.
	Name  string
	Write func(context.Context, io.Writer) error

	// size is 0 where only writing the file tells it.
	size int64
	// readsTokens is how far writing the file advances the progress.
	readsTokens int64
}

// An Output is the files of a plan, under their names.
type Output struct {
	// Folder is the name of the folder that the format keeps its files in, if it has one.
	Folder string
	Files  []File
	// MediaType is that of what [Output.Stream] writes.
	MediaType string

	format  *format
	name    shardName
	sharded bool
	spools  *spools
}

// An outputShard is one shard of an output.
type outputShard struct {
	*Plan
	shardExtent
	name shardName
	// number is its place among the output's shards.
	number int
	// memory is about the most bytes that writing it may hold.
	memory   int64
	progress *dataset.Progress
	spools   *spools
}

// Output names the files after a base name. They are to be written one at a
// time, and each then holds about memory bytes at most. Once any has been, call [Output.Close].
func (p *Plan) Output(name string, memory int64, progress *dataset.Progress) Output {
	o := Output{format: p.format, name: splitName(name), sharded: p.ShardTokens > 0}
	o.spools = &spools{scratch: scratch{folder: p.ScratchDir}, byContent: map[string]any{}}
	o.MediaType = cmp.Or(p.format.mediaType, "application/octet-stream")
	if p.format.extension == "" {
		o.Folder = name
	}
	for i, extent := range p.shards {
		s := &outputShard{Plan: p, shardExtent: extent, name: o.name, number: i, memory: memory, progress: progress, spools: o.spools}
		if o.sharded {
			s.name = s.name.numbered(shardNumber(i, len(p.shards)))
		}
		o.Files = append(o.Files, p.format.files(s)...)
	}
	for _, file := range o.Files {
		progress.Expect(file.readsTokens)
	}
	if len(o.Files) > 1 {
		o.MediaType = "application/x-tar"
	}
	return o
}

// Close removes the scratch files that writing needed.
func (o Output) Close() { o.spools.scratch.freeSince(0) }

// Outline returns an output of one shard, whose names show what is in the way before anything is read. It cannot be written.
func Outline(d *dataset.Dataset, options Options, name string) Output {
	p := &Plan{Input: Input{Data: d}, Options: options, format: findFormat(options.Format), shards: make([]shardExtent, 1)}
	return p.Output(name, 0, nil)
}

// FileName returns the usual name for the output's main file or folder.
func (p *Plan) FileName(stem string) string { return stem + p.format.extension }

// Names returns the path of each file, from the folder that the output is written in.
func (o Output) Names() (names []string) {
	for _, file := range o.Files {
		names = append(names, path.Join(o.Folder, file.Name))
	}
	return names
}

// Related reports whether a reader would take a file of this name, beside the output's own, for part of the output.
func (o Output) Related(name string) bool {
	shard := o.name
	if numbers := shardNumbers.FindAllString(name, -1); o.sharded && numbers != nil {
		shard = shard.numbered(numbers[len(numbers)-1])
	} else if o.sharded && o.Folder == "" {
		return false
	}
	if o.format.related == nil {
		// An .idx beside a .bin would make it pass for Megatron's.
		return name == shard.String() || shard.extension == ".bin" && name == shard.stem+".idx"
	}
	return o.format.related(shard, name)
}

// Stream writes the only file, or else a tar archive of them all.
func (o Output) Stream(ctx context.Context, out io.Writer) error {
	if len(o.Files) == 1 {
		return o.Files[0].Write(ctx, out)
	}
	archive, now := tar.NewWriter(out), time.Now()
	for i, name := range o.Names() {
		file := o.Files[i]
		// A header has the size, so a file that does not know its own is written twice. That needs no disk.
		size := byteCounter(file.size)
		if size == 0 {
			if err := file.Write(ctx, &size); err != nil {
				return err
			}
		}
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: int64(size), Mode: 0o644, ModTime: now}); err != nil {
			return err
		}
		if err := file.Write(ctx, archive); err != nil {
			return err
		}
	}
	return archive.Close()
}

type byteCounter int64

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}

// SingleFile returns an output of one file that is not of samples, such as a tensor's.
func SingleFile(name string, write func(context.Context, io.Writer) error) Output {
	return Output{Files: []File{{Name: name, Write: write}}, format: &format{}, name: splitName(name), spools: new(spools)}
}

// textFile returns a file whose content is at hand.
func textFile(name, content string) File {
	return File{Name: name, size: int64(len(content)), Write: func(_ context.Context, out io.Writer) error {
		_, err := io.WriteString(out, content)
		return err
	}}
}
