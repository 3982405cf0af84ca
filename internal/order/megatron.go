package order

import (
	"fmt"
	"math"

	"laltweb/internal/order/random"
	"laltweb/internal/order/settings"
)

// megatron is NVIDIA's Megatron-LM, from core 0.4 on, and its release 2.6 from before the core.
type megatron struct {
	packer
	deal
	megatronData
	version  settings.Version
	schedule schedule
	// requested is the number of samples that the run asks for.
	requested   int64
	surplus     float64
	renormalize bool
	cyclic      bool
	cacheFolder string
}

func readMegatron(p *planner) trainer {
	version := p.Get("version")
	if p.Get("renormalize_blend_weights").Given() {
		version = version.Or("0.10") // Only 0.9 and 0.10 have that setting, and print it.
	}
	m := &megatron{version: version.Version()}
	if v := m.version; v.Before(0, 4) || v.Major > 0 && v != settings.Newest && !m.preCore() {
		version.Failf("Megatron core's, from 0.4 on, or 2.6 for the release from before the core")
	}
	p.Refuse("replaces the data", "mock_data", "sft", "retro_project_dir", "perform_rl_step", "use_varlen_dataset", "train_weighted_split_paths")
	p.Refuse("rewrites the rows", "fim_data", "curriculum_learning", "data_efficiency_curriculum_learning")
	p.Refuse("deals the rows otherwise", "hybrid_context_parallel", "dynamic_context_parallel", "sequence_packing_scheduler")
	p.Refuse("restarts the order in each phase", "phase_transition_iterations")
	p.Refuse("puts a file in the place of the flags", "yaml_cfg")
	p.Refuse("changes the batch size", "decrease_batch_size_if_needed")
	if p.Get("iterations_to_skip").InUse() {
		p.assume("the steps in iterations_to_skip are listed, as they consume their rows, but were not trained on")
	}
	m.seed, m.seqLength = uint64(p.Get("seed").Or(1234).Int(0, math.MaxUint32)), p.Get("seq_length", "encoder_seq_length").Count()
	m.separateLastEpoch = true
	m.surplus, m.renormalize = p.Get("mid_level_dataset_surplus").Or(0.005).Float(), p.Get("renormalize_blend_weights").Bool()
	if m.surplus != 0.005 && m.fixedSurplus() {
		p.Failf("mid_level_dataset_surplus is set, but this version of Megatron has no such setting")
	} else if m.renormalize && (m.version.Before(0, 9) || !m.version.Before(0, 11)) {
		p.Failf("renormalize_blend_weights is set, which only core 0.9 and 0.10 have")
	}
	if cache := p.Get("data_cache_path"); cache.Given() {
		m.cacheFolder = p.resolve(cache.Text(), "")
	}
	m.readData(p)
	if m.weights != nil && !version.Given() {
		p.assume("Megatron core 0.11 or later, as no version is given; earlier ones size a blend a little otherwise")
	}
	m.readLoader(p)
	m.readSchedule(p)
	return m
}

func (m *megatron) preCore() bool      { return m.version == settings.Version{Major: 2, Minor: 6} }
func (m *megatron) fixedSurplus() bool { return m.preCore() || m.version.Before(0, 11) }

func (m *megatron) readLoader(p *planner) {
	m.cyclic = p.Get("dataloader_type").Choice("single", "cyclic") == "cyclic"
	if sharding := p.Get("data_sharding").Or(true).Bool() && !p.Get("no_data_sharding").Bool(); m.cyclic && !sharding {
		p.Failf("no_data_sharding is set, which shuffles the cyclic loader otherwise; laltweb cannot replay that")
	}
	m.microBatch = p.Get("micro_batch_size").Count()
	ranks := p.ranks(p.Get("tensor_model_parallel_size"), p.Get("pipeline_model_parallel_size"), p.Get("context_parallel_size"))
	if sized := p.Get("global_batch_size", "step_batch_size_schedule").Given(); ranks == 0 && m.cyclic {
		p.Failf("data_parallel_size is missing, and the order of the cyclic dataloader_type depends on it")
	} else if ranks == 0 && !sized {
		p.Failf("global_batch_size is missing, and so is data_parallel_size, from which it would follow")
	}
	m.ranks = p.orOneRank(ranks, "data_parallel_size", onlyLabelsDiffer)
	p.product(m.microBatch, m.ranks)
}

func (m *megatron) build(b *builder) (loader, error) {
	cache, err := m.openCache(b)
	if err != nil {
		return nil, err
	}
	defer cache.finish(b)
	mix, err := m.blend(b, cache)
	if err != nil {
		return nil, err
	}
	l := &megatronLoader{deal: m.deal, blend: mix, schedule: m.schedule, count: m.schedule.steps}
	// The loader drops a last round that is short.
	l.pass = mix.length / m.round() * m.round()
	if fit := m.schedule.stepsWithin(l.pass); fit < l.count && (!m.cyclic || l.pass == 0) {
		b.assume("the data runs out after %d of the %d steps planned, and Megatron stops there", fit, l.count)
		l.count = fit
	}
	reached, _ := m.schedule.at(l.count)
	if m.cyclic && reached > 0 {
		if err := l.permute(b, ceilDiv(reached, l.pass)); err != nil {
			return nil, err
		}
		reached = l.pass
	}
	if err := mix.interleave(b, reached); err != nil {
		return nil, err
	}
	if err := cache.useForBlend(b, mix); err != nil {
		return nil, err
	}
	return l, checkOverrun(mix, reached)
}

// checkOverrun returns an error if one of a blend's first positions is past the end of its dataset.
func checkOverrun(mix *blend, positions int64) error {
	for position := range positions {
		if i, item := mix.at(position); item >= mix.members[i].samples {
			return fmt.Errorf("the blend asks %s for more than its %d samples, so Megatron fails; mid_level_dataset_surplus is too small, or a cached index is stale",
				mix.members[i].file.Dataset, mix.members[i].samples)
		}
	}
	return nil
}

type megatronLoader struct {
	deal
	blend    *blend
	schedule schedule
	count    int64
	// pass is the number of positions in one pass over the blend.
	pass int64
	// permutations has, for each pass of the cyclic loader, the order in which every rank reads its own part.
	permutations [][]uint32
}

func (l *megatronLoader) permute(b *builder, passes int64) error {
	part := l.pass / l.ranks
	if err := reservePermutations(b, passes, part); err != nil {
		return err
	}
	for pass := range uint64(passes) {
		l.permutations = append(l.permutations, random.Randperm(pass, part))
	}
	return nil
}

func (l *megatronLoader) steps() int64 { return l.count }

func (l *megatronLoader) draw(slots []slot, step int64) []slot {
	consumed, size := l.schedule.at(step)
	for j := range size {
		s, position := l.slot(j, 0, 0), consumed+j
		if l.permutations != nil {
			order, within := l.permutations[position/l.pass], position%l.pass
			position = int64(s.rank)*int64(len(order)) + int64(order[within/l.round()*l.microBatch+within%l.microBatch])
		}
		member, item := l.blend.at(position)
		s.stream, s.at = member, l.blend.members[member].place(item)
		slots = append(slots, s)
	}
	return slots
}
