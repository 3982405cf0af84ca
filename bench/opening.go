package main

import "path/filepath"

// startToStats times a new server from its start to its first exact answer.
func (b *bench) startToStats(name string, args ...string) float64 {
	var s *server
	defer func() { s.stop() }()
	return timed(func() {
		s = b.start(b.laltweb(args...)...)
		s.time(name)
	})
}

func (b *bench) opening() {
	loader := b.loader()
	for _, f := range []struct {
		name             string
		goal, cachedGoal float64
	}{{"long", 6, 25}, {"short", 12, 100}, {"fixed", 2, 2}} {
		folder := b.warmData(f.name)
		times := b.medians(
			func() float64 { return timed(func() { b.run(loader, "open", filepath.Join(folder, f.name+".bin")) }) },
			func() float64 { b.emptyCache(); return b.startToStats(f.name, folder) },
			func() float64 { return b.startToStats(f.name, folder) },
		)
		b.report.compare("Start to exact stats, "+f.name, seconds, times[1], "C loader", times[0], f.goal)
		b.report.compare("The same from the cache, "+f.name, seconds, times[2], "C loader", times[0], f.cachedGoal)
	}

	for _, f := range []struct {
		name  string
		limit float64
	}{{"long", 2}, {"short", 2}, {"fixed", 0.5}} {
		c, d := b.open(b.data(f.name))
		b.report.record("Index bytes a sample, "+f.name, threeDigits, float64(d.Size())/float64(d.Len()), f.limit)
		c.Close()
	}

	long := b.warmData("long")
	c, d := b.open(long)
	defer c.Close()
	times := b.medians(
		func() float64 { return lookUp(d, 1, 512, 1_000_000) },
		func() float64 { return b.peer(loader, "get", filepath.Join(long, "long.bin")).Seconds },
	)
	b.report.compare("One sample in process", seconds, times[0], "C loader", times[1], 15)
}
