package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
)

// remoteShardsAtOnce is high because a remote shard mostly waits.
const remoteShardsAtOnce = 64

// Once the process has built indexesOnHeap bytes of indexes, each new one is
// swapped for its mapping in the cache, so that a first start fits the budget too.
const indexesOnHeap = 64 << 20

var indexedBytes atomic.Int64

var errBeingWritten = errors.New("it is being written; its samples will show once it stays still")

// A Member is one shard of a dataset, not yet opened.
type Member struct {
	*Header
	// Path is how users see it.
	Path string
	// Side is the half of its preference pairs that the dataset serves, if it holds pairs.
	Side dataset.Side
	// Partitions are the columns that its Hive folders give it.
	Partitions []dataset.Partition
	// Err is set when the probe failed. The header then has only Files.
	Err error
}

// Identity names the version of the member's files.
func (m Member) Identity() string {
	identity := m.Format + m.Listing.Entry
	for _, file := range m.Files {
		identity += " " + file.Identity()
	}
	return identity
}

// An Opener opens the shards of one dataset, through the cache.
type Opener struct {
	Settings Settings
	Cache    *storage.Cache
	Progress *dataset.Progress
}

// Open returns a shard for each member. One that cannot be read comes back
// failed, and the rest still open. One that is being written fails too, unless
// it is the only one: then that is the error. So is a fault of the machine or the
// network, which says nothing of the data.
func (o *Opener) Open(ctx context.Context, members []Member, plan Plan) ([]*dataset.Shard, error) {
	shards := make([]*dataset.Shard, len(members))
	for i, m := range members {
		shards[i] = &dataset.Shard{
			Path: m.Path, Files: m.Files, Format: m.Format, Tokenizer: m.Tokenizer, Claims: m.Claims,
			Partitions: m.Partitions, Side: m.Side,
		}
		o.Progress.Expect(shards[i].Bytes())
	}
	atOnce := pool.Workers()
	if slices.ContainsFunc(members, func(m Member) bool { return m.Files[0].Remote() }) {
		atOnce = remoteShardsAtOnce
	}
	unavailable := make([]error, len(members))
	err := pool.Each(ctx, len(members), atOnce, func(ctx context.Context, _, i int) error {
		m, shard := members[i], shards[i]
		err := pool.Recover(func() error { return o.openWithPartner(ctx, shard, m, plan) })
		if err == nil {
			return nil
		}
		if errors.Is(shard.Check(), storage.ErrChanged) || grew(shard) {
			if len(members) == 1 {
				return &storage.ReadError{Name: m.Files[0].Name(), Err: storage.ErrChanged}
			}
			err = &storage.ReadError{Name: m.Files[0].Name(), Err: errBeingWritten}
		} else if storage.IsUnavailable(err) {
			unavailable[i] = err // The other shards go on, so that they reach the cache.
		}
		fail(shard, err)
		return ctx.Err()
	})
	return shards, cmp.Or(err, cmp.Or(unavailable...))
}

// fail empties a shard, and makes err its problem.
func fail(shard *dataset.Shard, err error) {
	problem := strings.TrimPrefix(err.Error(), shard.Files[0].Name()+": ")
	shard.Layout, shard.Columns = &dataset.Layout{Index: &dataset.Index{}, Problem: problem}, dataset.Columns{}
	shard.Failed, shard.Unreachable = true, storage.IsTransient(err)
}

// openWithPartner fills in a shard, and for half of a pair the other half too.
func (o *Opener) openWithPartner(ctx context.Context, shard *dataset.Shard, m Member, plan Plan) error {
	partner := *shard
	if err := o.open(ctx, shard, m, plan); err != nil || m.Side == "" {
		return err
	}
	m.Side = m.Side.Other()
	partner.Side, partner.Partner = m.Side, shard
	o.Progress.Expect(partner.Bytes())
	if err := o.open(ctx, &partner, m, plan); err != nil {
		return err
	}
	if own, other := shard.Samples().Len(), partner.Samples().Len(); own != other {
		return fmt.Errorf("its %s side has %d samples, but the %s side has %d, so they do not pair up", shard.Side, own, partner.Side, other)
	}
	shard.Partner = &partner
	return nil
}

// open fills in a shard, from the cache if it can.
func (o *Opener) open(ctx context.Context, shard *dataset.Shard, m Member, plan Plan) error {
	// Readers only estimate their progress, so it is held to the shard's size, and topped up at the end.
	var left atomic.Int64
	left.Store(shard.Bytes())
	advance := func(n int64) { o.Progress.Advance(max(0, min(n, left.Add(-n)+n))) }
	defer advance(shard.Bytes())
	if err := cmp.Or(ctx.Err(), m.Err, m.checkHasTokens()); err != nil {
		return err
	}

	reading := Reading{DType: o.Settings.DType, Column: o.Settings.Column, MaskColumn: o.Settings.MaskColumn, Side: m.Side}
	task := &Task{Reading: reading, Advance: advance}
	if _, ok := m.Reader.(Planner); ok {
		task.Plan = plan
		task.Plan.Assumed = nil
	}
	shard.Key = fmt.Sprintf("%s %+v", m.Identity(), task.Reading)
	if o.Settings.StripPadding {
		shard.Key += fmt.Sprint(" stripped ", o.Settings.Pad, o.Settings.EOS)
	}
	if o.Settings.Unpack {
		shard.Key += " unpacked"
	}
	key := "index " + shard.Key

	if o.load(shard, m, key) {
		return nil
	}
	if err := o.index(ctx, shard, m, task); err != nil {
		return err
	}
	if grew(shard) {
		noteGrowth(shard)
		return nil
	}
	o.Cache.For(m.Files).Put(key, shard.Sections()...)
	if indexedBytes.Add(shard.Index.Size()) > indexesOnHeap {
		o.load(shard, m, key)
	}
	return nil
}

// load fills in a shard from the cache, and reports whether it could. If not, it leaves the shard as it was.
func (o *Opener) load(shard *dataset.Shard, m Member, key string) bool {
	sections, mapping, ok := o.Cache.For(m.Files).Map(key)
	if !ok {
		return false
	}
	layout, err := dataset.LoadLayout(sections)
	if err != nil {
		return false
	}
	layout.Mapping = mapping
	columns, err := m.Reader.Columns(layout)
	if err == nil {
		shard.Layout, shard.Columns = layout, columns
	}
	return err == nil
}

// index fills in a shard from its files. A nil result also means that they were unchanged throughout.
func (o *Opener) index(ctx context.Context, shard *dataset.Shard, m Member, task *Task) (err error) {
	for _, file := range m.Files {
		file.FlushWriters()
		defer file.KeepFetched()()
	}
	if err := shard.Check(); err != nil {
		return err
	}
	ctx, stop := untilChanged(ctx, shard)
	defer func() { err = cmp.Or(stop(), err) }()
	if shard.Layout, err = m.Reader.Index(ctx, task); err != nil {
		return err
	}
	if err := m.checkSidecars(shard.Layout); err != nil {
		return err
	}
	if shard.Columns, err = m.Reader.Columns(shard.Layout); err != nil {
		return err
	}
	if o.Settings.Unpack {
		shard.Layout = shard.Unpacked().Layout
	}
	if o.Settings.StripPadding {
		err = shard.StripPadding(ctx, o.Settings.Pad, o.Settings.EOS)
	}
	return cmp.Or(err, shard.Check())
}
