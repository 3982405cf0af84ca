package losslog

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The names of the columns, most fitting first. Value is TensorBoard's.
var (
	stepNames = []string{"global step", "train global step", "trainer global step", "step", "steps", "iteration", "iter"}
	lossNames = []string{"loss", "train loss", "training loss", "lm loss", "train lm loss", "train ce loss", "train crossentropyloss", "value"}
)

// plainName drops what tools put around a column's name: Weights & Biases writes "RUN - train/loss".
func plainName(name string) string {
	if i := strings.LastIndex(name, " - "); i >= 0 {
		name = name[i+len(" - "):]
	}
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(" _/-.\"\u00a0", r) }), " ")
}

// findColumns returns the places of the columns that have the most fitting of some names.
func findColumns(header, names []string) (places []int) {
	for i := 0; i < len(names) && places == nil; i++ {
		for place, name := range header {
			if plainName(name) == names[i] {
				places = append(places, place)
			}
		}
	}
	return places
}

// maxTitleLines is how far down the header is looked for.
const maxTitleLines = 20

// readTable reads a CSV whose fields are parted by commas, semicolons or tabs.
func readTable(log *Log, text io.Reader) error {
	buffered := bufio.NewReader(text)
	for number := 1; number <= maxTitleLines; number++ {
		line, err := buffered.ReadString('\n')
		for _, separator := range ",;\t" {
			header, _ := newReader(strings.NewReader(line), separator).Read()
			steps, losses := findColumns(header, stepNames), findColumns(header, lossNames)
			if len(losses) > 1 {
				return fmt.Errorf("the columns %.60q and %.60q both hold a loss; keep one run's", header[losses[0]], header[losses[1]])
			} else if steps != nil && losses != nil {
				return readRows(log, newReader(buffered, separator), number, steps[0], losses[0])
			}
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return errors.New("it has no header with the columns step and loss")
}

func newReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.ReuseRecord = separator, -1, true, true
	return reader
}

// readRows reads what follows the header. It passes over a row with no loss, which holds another metric, and a repeated header.
func readRows(log *Log, reader *csv.Reader, headerLine, stepColumn, lossColumn int) error {
	for {
		row, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(row) <= max(stepColumn, lossColumn):
			continue
		}
		stepText, lossText := strings.TrimSpace(row[stepColumn]), strings.TrimSpace(row[lossColumn])
		if reader.Comma != ',' {
			lossText = strings.Replace(lossText, ",", ".", 1)
		}
		step, stepErr := strconv.ParseFloat(stepText, 64)
		loss, isLoss := parseLoss(lossText)
		line, _ := reader.FieldPos(0)
		switch {
		case !isLoss && (isBlank(lossText) || slices.Contains(lossNames, plainName(lossText))):
		case stepErr != nil || !isStep(step) || strings.HasSuffix(stepText, ".000"): // 2.000 may be two thousand.
			return fmt.Errorf("line %d: the step is %.40q; write a whole number, with no separator of thousands", headerLine+line, stepText)
		case !isLoss:
			return fmt.Errorf("line %d: the loss is %.40q; write a number such as 2.75", headerLine+line, lossText)
		default:
			if err := log.add(int64(step), loss); err != nil {
				return err
			}
		}
	}
}

func isBlank(text string) bool {
	return slices.Contains([]string{"", "null", "none", "na", "n/a"}, strings.ToLower(text))
}

func isStep(number float64) bool {
	return number >= 0 && number < 1<<53 && number == math.Trunc(number)
}
