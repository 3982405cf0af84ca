package vocab

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxEOSIDs is far above the handful that a model stops at.
const maxEOSIDs = 1 << 10

// An idList is written as one id, an array of ids, or null.
type idList []int64

// UnmarshalJSONFrom reads any of the three forms.
func (l *idList) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '0' {
		return json.UnmarshalDecode(in, (*[]int64)(l))
	}
	*l = make(idList, 1)
	return json.UnmarshalDecode(in, &(*l)[0])
}

// generation_config.json lists the ids at which a model stops. A chat model has
// several: the end of a turn, and the end of a document in pretraining.
func parseGenerationConfig(b *builder, data []byte) error {
	var config struct {
		EOS idList `json:"eos_token_id"`
	}
	if err := unmarshal(data, &config); err != nil {
		return err
	}
	if len(config.EOS) > maxEOSIDs {
		return fmt.Errorf("it lists %d EOS ids, over the limit of %d", len(config.EOS), maxEOSIDs)
	}
	b.EOSIDs = config.EOS
	if listed := b.allEOS(); b.EOS == None && len(listed) > 0 {
		b.EOS = b.special(listed[0])
	}
	return nil
}
