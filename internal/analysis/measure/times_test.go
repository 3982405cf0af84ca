package measure

import "testing"

func TestTimesAreComparedInTime(t *testing.T) {
	series := &Series{Name: "at", Kind: Text, times: true}
	for _, c := range []struct {
		value, operand string
		want           int
	}{
		{"2024-01-01T00:00:00Z", "2024-01-01 05:00:00", -1},
		{"2024-01-01T01:00:00.5Z", "2024-01-01T01:00:00Z", 1},
		{"2024-01-01T06:00:00+01:00", "2024-01-01 05:00:00+00:00", 0},
		{"2024-01-01T06:00:00+01:00", "2024-01-01 06:00", 0},
		{"2024-01-01T00:00:00Z", "2024-01-01", 0},
		{"2024-01-01T05:00:00Z", "2024-01-01 06:00:00 +0100", 0},
		{"2024-01-01T05:00:00Z", "2024-01-01T04", 1},
		{"2024-02-01", "2024-01", 1},
	} {
		if test, err := series.newTest(Comparison{Operator: "<", Operand: c.operand}); err != nil || test.compareText(c.value) != c.want {
			t.Errorf("%s against %s: want %d, and no error such as %v", c.value, c.operand, c.want, err)
		}
	}
	if err := series.Check(Comparison{Operator: ">", Operand: "01/10/2024"}); err == nil {
		t.Error("a date that reads two ways was taken")
	}
}
