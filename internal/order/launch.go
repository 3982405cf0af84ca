package order

import "laltweb/internal/order/settings"

// processes returns the number of processes in the launch, or 0 if nothing
// says. It is no setting of any trainer, so it comes from the user, a log, or
// the launcher's own flags.
func (p *planner) processes(ownNames ...string) int64 {
	total := p.Get(append(ownNames, "world_size", "num_processes", "np")...).First()
	perNode := p.Get("nproc_per_node", "num_gpus").First()
	nodes := p.Get("nnodes", "num_nodes").First()
	switch {
	case total.Given():
		return total.Count()
	case perNode.Given():
		return p.product(perNode.Count(), nodes.Or(1).Count())
	}
	return 0
}

// ranks returns the data-parallel size, or 0 if nothing says. Each group of
// processes that shares one copy of the model, by the sizes given, is a rank.
func (p *planner) ranks(modelParallel ...settings.Value) int64 {
	if given := p.Get("data_parallel_size", "dp_world_size"); given.Given() {
		return given.Count()
	}
	processes := p.processes("global_num_gpus")
	for _, size := range modelParallel {
		share := max(1, size.Or(1).Int(0, settings.MaxCount))
		if processes%share != 0 {
			size.Failf("a divisor of the %d processes", processes)
			return 1
		}
		processes /= share
	}
	return processes
}

// orOneRank returns ranks, or 1 with a note if they are not known. The effect completes "with more,".
func (p *planner) orOneRank(ranks int64, setting, effect string) int64 {
	if ranks == 0 {
		p.assume("one rank, as %s is not given; with more, %s", setting, effect)
	}
	return max(ranks, 1)
}

// What more ranks would change.
const (
	onlyLabelsDiffer = "each step has the same rows, under other micro-batches and ranks"
	rowsDiffer       = "the steps hold other rows"
)

// maxRows bounds the rows of one step.
const maxRows = 1 << 20

// product multiplies the factors of a batch's size, which must not pass maxRows.
func (p *planner) product(factors ...int64) int64 {
	product := int64(1)
	for _, factor := range factors {
		if product *= factor; product > maxRows {
			p.Failf("the batch sizes and ranks give a step of %d rows or more, over the limit of %d", product, maxRows)
			return 1
		}
	}
	return product
}
