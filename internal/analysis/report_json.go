package analysis

import "encoding/json"

// MarshalJSON writes a finding as the API and the command line both show it.
func (f Finding) MarshalJSON() ([]byte, error) {
	type place struct {
		Index    int64  `json:"index"`
		Position *int64 `json:"position"`
	}
	places := make([]place, len(f.Examples))
	for i, example := range f.Examples {
		places[i].Index = example.Sample
		if example.Position != noPosition {
			places[i].Position = &example.Position
		}
	}
	return json.Marshal(struct {
		Code     string   `json:"code"`
		Severity Severity `json:"severity"`
		Message  string   `json:"message"`
		Count    int64    `json:"count"`
		Examples []place  `json:"examples"`
	}{f.Code, f.Severity, f.Message, f.Count, places})
}
