package order

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"laltweb/internal/order/settings"
)

// A schedule gives each step its batch size.
type schedule struct {
	phases []phase
	// steps and consumed are the totals.
	steps, consumed int64
}

// A phase is a run of steps of one size, from a step on, with consumed samples before it.
type phase struct{ step, consumed, size int64 }

// extend adds count steps of a size.
func (s *schedule) extend(count, size int64) {
	s.phases = append(s.phases, phase{s.steps, s.consumed, size})
	s.steps, s.consumed = s.steps+count, s.consumed+count*size
}

// at returns the samples consumed before a step, and its size. The step may be the one after the last.
func (s *schedule) at(step int64) (consumed, size int64) {
	p := s.phases[sort.Search(len(s.phases), func(i int) bool { return s.phases[i].step > step })-1]
	return p.consumed + (step-p.step)*p.size, p.size
}

// stepsWithin returns how many steps that many samples fill.
func (s *schedule) stepsWithin(samples int64) int64 {
	return int64(sort.Search(int(s.steps), func(step int) bool {
		consumed, size := s.at(int64(step))
		return consumed+size > samples
	}))
}

func (m *megatron) readSchedule(p *planner) {
	samples, iterations := p.Get("train_samples"), p.Get("train_iters")
	ramp, stepped := p.Get("rampup_batch_size"), p.Get("step_batch_size_schedule")
	size := p.Get("global_batch_size").Or(m.round()).Int(1, maxRows)
	hasRamp := m.preCore() || m.version.Before(0, 18)
	if samples.Given() {
		m.requested = samples.Int(1, maxItems)
	} else if m.requested = iterations.Count() * size; ramp.InUse() && hasRamp || stepped.InUse() {
		p.Failf("train_samples is missing, and rampup_batch_size and step_batch_size_schedule need it")
	}
	switch {
	case stepped.InUse() && hasRamp:
		p.Failf("step_batch_size_schedule is set, but Megatron has it only from core 0.18 on")
	case ramp.InUse() && !hasRamp && !p.Get("version").Given():
		p.Failf(`rampup_batch_size is set, which Megatron follows up to core 0.17 and ignores from 0.18 on; give the version, such as "0.17"`)
	case stepped.InUse():
		m.readThresholds(stepped)
	case ramp.InUse() && hasRamp:
		m.readRamp(ramp, size)
	default:
		if ramp.InUse() {
			p.assume("rampup_batch_size has no effect, as Megatron ignores it from core 0.18 on")
		}
		m.schedule.extend(m.requested/size, size)
	}
	for _, phase := range m.schedule.phases {
		if phase.size%m.round() != 0 {
			p.Failf("a global_batch_size of %d is no multiple of micro_batch_size %d times data_parallel_size %d", phase.size, m.microBatch, m.ranks)
		}
	}
}

// readRamp follows --rampup-batch-size START INCREMENT SAMPLES up to the final size.
func (m *megatron) readRamp(ramp settings.Value, final int64) {
	fields := ramp.Fields()
	if len(fields) != 3 {
		ramp.Failf("three numbers: the first batch size, the increment, and the samples that the ramp lasts")
		return
	}
	start, increment, samples := fields[0].Count(), fields[1].Count(), fields[2].Int(1, maxItems)
	if start >= final || (final-start)%increment != 0 {
		ramp.Failf("a first size and an increment that lead up to the global_batch_size of %d", final)
		return
	}
	perIncrement := float64(samples) / float64((final-start)/increment)
	sizeAt := func(consumed int64) int64 { return start + increment*int64(float64(consumed)/perIncrement) }
	s := &m.schedule
	for end := min(samples, m.requested); s.consumed <= end; {
		size := sizeAt(s.consumed)
		count := sort.Search(int((end-s.consumed)/size+1), func(i int) bool { return sizeAt(s.consumed+int64(i)*size) != size })
		s.extend(int64(count), size)
	}
	s.extend(max(m.requested-s.consumed, 0)/final, final)
}

// readThresholds follows --step-batch-size-schedule "0:2 2K:4", whose thresholds count tokens.
func (m *megatron) readThresholds(setting settings.Value) {
	var thresholds []phase
	for _, field := range setting.Fields() {
		from, to, _ := strings.Cut(field.Text(), ":")
		tokens, ok := parseTokenCount(from)
		size, err := strconv.ParseInt(to, 10, 64)
		if !ok || err != nil || size < 1 || size > maxRows {
			thresholds = nil
			break
		}
		thresholds = append(thresholds, phase{consumed: tokens / m.seqLength, size: size})
	}
	slices.SortStableFunc(thresholds, func(a, b phase) int { return cmp.Compare(a.consumed, b.consumed) })
	if len(thresholds) == 0 || thresholds[0].consumed != 0 {
		setting.Failf(`pairs of tokens and a batch size from 0 on, such as "0:768 250B:1536"`)
		return
	}
	for i, threshold := range thresholds {
		end := m.requested
		if i+1 < len(thresholds) {
			end = min(end, thresholds[i+1].consumed)
		}
		if left := end - m.schedule.consumed; left > 0 {
			m.schedule.extend(ceilDiv(left, threshold.size), threshold.size)
		}
	}
}

// parseTokenCount reads a number that may end in K, M, B or T, for the powers of 1000.
func parseTokenCount(text string) (tokens int64, ok bool) {
	scale := 1.0
	for i, suffix := range []string{"K", "M", "B", "T"} {
		if digits, found := strings.CutSuffix(strings.ToUpper(text), suffix); found {
			text, scale = digits, math.Pow10(3*(i+1))
			break
		}
	}
	number, err := strconv.ParseFloat(text, 64)
	return int64(number * scale), err == nil && number >= 0 && number*scale < 1<<62
}
