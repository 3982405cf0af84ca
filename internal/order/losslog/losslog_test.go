package losslog

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Each of these has the losses 3.5 at step 10, and NaN at step 20.
var sameLosses = map[string]string{
	"plain.csv":       "step,loss\n10,3.5\n20,nan\n",
	"restarted.csv":   "step,loss\n20,9\n10,8\nstep,loss\n10,3.5\n20,NaN",
	"excel.csv":       "My run\r\n\r\nLoss;lr;Step\r\n3,5;0,1;10\r\n;;\r\nNaN;0,1;20\r\n",
	"tabs.tsv":        "iteration\tlm loss\n10.0\t3.5\n2e1\tnan\n",
	"wandb.csv":       "\"Step\",\"train/global_step\",\"a - train/loss\",\"a - train/loss__MIN\"\n\"0\",\"10\",\"3.5\",\"3.5\"\n\"1\",\"15\",\"\",\"\"\n\"2\",\"20\",\"NaN\",\"NaN\"\n",
	"tensorboard.csv": "Wall time,Step,Value\n1.7e9,10,3.5\n1.7e9,20,nan\n",
	"trainer_state.json": `{"best_metric": NaN, "max_steps": 77, "log_history": [{"step": 10, "loss": 3.5}, {"step": 10, "eval_loss": 9},
		{"step": 20, "loss": NaN, "grad_norm": Infinity}, {"step": 20, "train_loss": 1}]}`,
	"lines.jsonl": `{"step": 10, "loss": 3.5}` + "\n" + `{"step": 20, "loss": "NaN"}` + "\n" + `{"step": 30, "lo`,
	"megatron.log": ` [2026-01-05 10:00:00] iteration       10/      77 | consumed samples:  80 | elapsed time per iteration (ms): 9.1 | lm loss: 3.500000E+00 | loss scale: 1.0 |
 validation loss at iteration 10 | lm loss value: 9.0E+00 | lm loss PPL: 8.1E+03 |
 [2026-01-05 10:00:01] iteration       15/      77 | consumed samples: 120 | loss scale: 1.0 | number of skipped iterations: 5 |
3:  iteration       20/      77 | consumed samples: 160 | lm loss: NAN | loss scale: 1.0 |
 iteration       30/      77 | consumed samples: 240 | lm loss: 3.4`,
	"neox.out":    " samples/sec: 9.1 | iteration       10/      77 | lm_loss: 3.5E+00 | loss scale: 4096.0 |\n samples/sec: 9.1 | iteration       20/      77 | lm_loss: nan |\n",
	"nanogpt.txt": "step 10: train loss 9.0, val loss 9.1\niter 10: loss 3.5000, time 90.10ms\niter 20: loss nan, time 90.10ms\n",
	"llmc.log":    "step   10/77 | loss 3.500000 (+nanz)| norm 1.2\nval loss 9.0\nstep   20/77 | train loss -nan | norm 1.2\n",
}

func TestLogsAsTrainersAndPeopleWriteThem(t *testing.T) {
	for name, text := range sameLosses {
		log, err := Read(name, strings.NewReader(text))
		if err != nil {
			t.Error(err)
		} else if got := fmt.Sprint(log.Points); got != "[{10 3.5} {20 NaN}]" || (log.Planned == 77) != strings.Contains(text, "77") {
			t.Errorf("%s gives %s, of %d steps", name, got, log.Planned)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, test := range [][3]string{
		{"a.csv", "step,accuracy\n1,0.5\n", "no header with the columns step and loss"},
		{"a.csv", "step,a - loss,b - loss\n1,2,3\n", "keep one run's"},
		{"a.csv", "step,loss\n1,2\n\"1,000\",2\n", `line 3: the step is "1,000"`},
		{"a.csv", "step;loss\n1.000;2\n", `line 2: the step is "1.000"`},
		{"a.csv", "step,loss\n1,high\n", `line 2: the loss is "high"`},
		{"a.json", `{"seed": 42}`, "log_history"},
		{"a.log", "step,loss\n1,2\n", "must end in .csv"},
	} {
		if _, err := Read(test[0], strings.NewReader(test[1])); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%q: got %v, want %q", test[1], err, test[2])
		}
	}
}

// curve returns a falling loss with noise, logged every 10 steps.
func curve(seed uint64, noise float64) []Point {
	random, points := rand.New(rand.NewPCG(seed, 0)), make([]Point, 5000)
	for i := range points {
		points[i] = Point{10 * int64(i+1), (2.5 + 8/math.Sqrt(float64(i+1))) * (1 + noise*random.NormFloat64())}
	}
	return points
}

func TestNoiseIsNoSpike(t *testing.T) {
	for seed := range uint64(10) {
		for _, noise := range []float64{0, 0.005, 0.05} {
			if spikes := findSpikes(curve(seed, noise)); spikes != nil {
				t.Errorf("seed %d, noise %v: %+v", seed, noise, spikes)
			}
		}
	}
}

func TestASpikeIsPlacedAtItsOnset(t *testing.T) {
	points := curve(1, 0.01)
	for i, rise := range []float64{1, 3, 2, 1, 0.5} {
		points[999+i].Loss += rise
	}
	points[2999].Loss = math.NaN()
	spikes := findSpikes(points)
	if len(spikes) != 2 || spikes[0].Step != 10_000 || spikes[0].From != 9991 || spikes[0].Peak.Step != 10_010 || spikes[1].Step != 30_000 {
		t.Fatalf("%+v", spikes)
	}
	if spikes[0].Height() < 2 || spikes[1].Height() < spikes[0].Height() {
		t.Errorf("the heights are %v and %v", spikes[0].Height(), spikes[1].Height())
	}
}

func FuzzRead(f *testing.F) {
	for name, text := range sameLosses {
		f.Add(name, text)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		log, err := Read(name, strings.NewReader(text))
		if err == nil && !slices.IsSortedFunc(log.Points, func(a, b Point) int { return int(a.Step - b.Step) }) {
			t.Error("the steps are out of order")
		}
	})
}
