package export

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"laltweb/internal/dataset"
)

// commonColumns returns the columns of any shard, each in a type that holds the
// values of all. The metadata describes the stored columns, so it is kept only if they are.
func (p *Plan) commonColumns(l *rowLayout, onlyOthers bool) (fields []arrow.Field, metadata arrow.Metadata, err error) {
	var first *arrow.Schema
	unpacked := p.anyShard(isUnpacked)
	for _, shard := range p.Data.Shards {
		if shard.Samples().Len() == 0 {
			continue
		}
		schema, err := shard.Schema()
		if err != nil {
			return nil, metadata, err
		}
		for i, field := range fields {
			fields[i].Nullable = field.Nullable || !schema.HasField(field.Name)
		}
		for _, field := range schema.Fields() {
			if len(schema.FieldIndices(field.Name)) > 1 {
				return nil, metadata, wouldLose("%s has two columns named %q; rename one", shard.Path, field.Name)
			}
			marksPadding := field.Name == attentionColumn && !unpacked
			if onlyOthers && !marksPadding && (isUsed(shard, field.Name) || indexOfField(l.made, field.Name) >= 0) {
				continue
			}
			if element, ok := listElement(field.Type); ok && l.perToken[shardColumn{shard, field.Name}] {
				field.Type = arrow.ListOf(element)
			}
			if p.Format == "arrow" {
				field.Type = loadableType(field.Type)
			}
			i := indexOfField(fields, field.Name)
			if i < 0 {
				field.Nullable = field.Nullable || first != nil
				fields = append(fields, field)
			} else if common := commonType(fields[i].Type, field.Type); common != nil {
				fields[i].Type, fields[i].Nullable = common, fields[i].Nullable || field.Nullable
			} else if p.Format != "jsonl" {
				return nil, metadata, cannotHold("the column %q is %s in %s, but %s in an earlier shard; export them apart, or choose the format jsonl",
					field.Name, field.Type, shard.Path, fields[i].Type)
			}
		}
		if first == nil {
			first = schema
		}
	}
	if len(l.made) == 0 && slices.EqualFunc(fields, first.Fields(), arrow.Field.Equal) {
		metadata = first.Metadata()
	}
	return fields, metadata, nil
}

// noteMixedColumns tells of the columns of JSON whose values no one type of a table holds.
func (p *Plan) noteMixedColumns(copied []arrow.Field) {
	for _, field := range p.Data.OtherFields() {
		if strings.HasSuffix(strings.TrimRight(field.Type, ">"), "json") && indexOfField(copied, field.Name) >= 0 && p.Format != "jsonl" {
			p.note("no one type holds all values of the column %q, so the copy has each as JSON, in a string", field.Name)
		}
	}
}

func indexOfField(fields []arrow.Field, name string) int {
	return slices.IndexFunc(fields, func(f arrow.Field) bool { return f.Name == name })
}

// isUsed reports whether a column holds the shard's ids, labels, masks or boundaries.
func isUsed(shard *dataset.Shard, name string) bool {
	return slices.ContainsFunc(shard.Fields, func(f dataset.Field) bool { return f.Used && f.Name == name })
}

// listElement returns the type of the elements of any kind of list but a map.
func listElement(t arrow.DataType) (arrow.DataType, bool) {
	if list, ok := t.(arrow.ListLikeType); ok && t.ID() != arrow.MAP {
		return list.Elem(), true
	}
	return nil, false
}
