package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

const (
	replayDocuments = 20_000_000
	replaySeqLength = 2048
	replayBatchSize = 64
	timelineSteps   = 500_000
)

// The first run takes under one epoch. The second is a long blend of short rows, with a loss at each step.
const replayConfig = `
[runs.epoch]
trainer = "megatron"
flags = "--data-path documents --split 1,0,0 --seq-length %d --global-batch-size %d --micro-batch-size 1 --train-iters %d"

[runs.long]
trainer = "megatron"
flags = "--data-path 0.7 documents 0.3 documents --split 1,0,0 --seq-length 64 --global-batch-size 32 --micro-batch-size 1 --train-iters %d"
log = "loss.csv"
`

func (b *bench) replay() {
	const steps = replayDocuments * 40 / replaySeqLength / replayBatchSize
	prefix := b.replayFiles(steps)
	command := b.laltweb("--config", filepath.Join(filepath.Dir(prefix), "runs.toml"))
	var answer, memory float64
	firstStep := func() float64 {
		var s *server
		defer func() { memory = max(memory, privateMemory(s.Cmd)); s.stop() }()
		return timed(func() {
			s = b.start(command...)
			answer = s.sumOfFirstPieces("/api/v1/runs/epoch/steps/1")
		})
	}
	ours := b.median(func() float64 { b.emptyCache(); return firstStep() })
	peer := b.peer(b.python("replay.py", "first", prefix, strconv.Itoa(replaySeqLength), strconv.Itoa(replayBatchSize))...)
	agree("the first step", answer, peer.Answer)
	b.report.compare("Start to the first step of a Megatron run, 20M documents", seconds, ours, "numpy", peer.Seconds, 3)
	b.report.record("Its private memory", megabytes, memory, 300e6)

	s := b.start(command...)
	defer s.stop()
	step := 0
	later := func() float64 {
		step += steps / 50
		return s.time(fmt.Sprint("/api/v1/runs/epoch/steps/", step))
	}
	b.report.record(fmt.Sprintf("A later step, of %d x %d", replayBatchSize, replaySeqLength), seconds, mediansOf(41, later)[0], 5e-3)
	b.report.record("The steps that held one document", seconds, b.median(func() float64 {
		step++
		return s.time(fmt.Sprint("/api/v1/runs/epoch/seen?index=", step))
	}), 0)
	bins := 200
	b.report.record("The timeline of 500,000 steps of 32 rows, once checked", seconds, mediansOf(3, func() float64 {
		bins++ // An answer is remembered.
		return s.time(fmt.Sprint("/api/v1/runs/long/timeline?bins=", bins))
	})[0], 0)
}

// replayFiles writes the runs' files, and returns the prefix of their documents.
func (b *bench) replayFiles(steps int) string {
	folder := b.path("data", "replay")
	prefix := filepath.Join(folder, "documents")
	check(os.MkdirAll(folder, 0o700))
	if _, err := os.Stat(prefix + ".idx"); err != nil {
		b.run(b.python("replay.py", "write", prefix, strconv.Itoa(replayDocuments))...)
	}
	b.warmData("replay")
	losses := []byte("step,loss\n")
	for step := 1; step <= timelineSteps; step++ {
		losses = fmt.Appendf(losses, "%d,%.4f\n", step, 2+float64(step*7919%101)/1000)
	}
	check(os.WriteFile(filepath.Join(folder, "loss.csv"), losses, 0o600))
	check(os.WriteFile(filepath.Join(folder, "runs.toml"), fmt.Appendf(nil, replayConfig, replaySeqLength, replayBatchSize, steps, timelineSteps), 0o600))
	return prefix
}

// sumOfFirstPieces adds up the samples in which a step's rows start.
func (s *server) sumOfFirstPieces(path string) (sum float64) {
	var step struct {
		Rows []struct{ Pieces []struct{ Index float64 } }
	}
	var body bytes.Buffer
	s.get(path, "", &body)
	check(json.Unmarshal(body.Bytes(), &step))
	for _, row := range step.Rows {
		sum += row.Pieces[0].Index
	}
	return sum
}
