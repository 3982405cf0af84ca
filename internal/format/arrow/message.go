package arrow

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"laltweb/internal/format/columnar"
	"laltweb/internal/pool"
)

// arrow-go hands out decoded arrays, but not where their buffers lie, so the
// few FlatBuffer fields that say so are read here. These are their numbers in
// Arrow's Message.fbs and Schema.fbs.
const (
	messageVersion, messageKind, messageHeader, messageBodySize       = 0, 1, 2, 3
	batchRows, batchNodes, batchBuffers, batchCompression, batchViews = 0, 1, 2, 3, 4
	compressionCodec, compressionMethod                               = 0, 1
	schemaFields, schemaMetadata                                      = 1, 2
	fieldName, fieldChildren, fieldMetadata                           = 0, 5, 6
	pairKey, pairValue                                                = 0, 1
)

const recordBatch = ipc.MessageRecordBatch

var errCorruptMetadata = errors.New("its metadata is corrupt")

// A message is the parsed metadata of one message.
type message struct {
	metadata       []byte
	version        ipc.MetadataVersion
	kind           ipc.MessageType
	body, bodySize int64

	// The rest describes a record batch.
	rows  int64
	codec columnar.Codec
	// nodes has each array's length and null count, and buffers each buffer's
	// offset in the body and length. views counts the extra buffers of each string_view array.
	nodes, buffers, views []int64
}

func (m *message) parse(metadata []byte) error {
	var codec, method int8
	m.metadata, m.codec = metadata, columnar.Uncompressed
	compressed := false
	err := pool.Recover(func() error {
		root := rootOf(metadata)
		m.version = ipc.MetadataVersion(root.GetInt16Slot(slot(messageVersion), 0))
		m.kind = ipc.MessageType(root.GetByteSlot(slot(messageKind), 0))
		m.bodySize = root.GetInt64Slot(slot(messageBodySize), 0)
		if m.kind != recordBatch {
			return nil
		}
		batch, _ := root.child(messageHeader)
		m.rows = batch.GetInt64Slot(slot(batchRows), 0)
		m.nodes = batch.appendInt64s(m.nodes[:0], batchNodes, 2)
		m.buffers = batch.appendInt64s(m.buffers[:0], batchBuffers, 2)
		m.views = batch.appendInt64s(m.views[:0], batchViews, 1)
		var compression table
		if compression, compressed = batch.child(batchCompression); compressed {
			codec, method = compression.GetInt8Slot(slot(compressionCodec), 0), compression.GetInt8Slot(slot(compressionMethod), 0)
		}
		return nil
	})
	switch {
	case err != nil || m.kind < ipc.MessageSchema || m.kind > recordBatch:
		return errCorruptMetadata
	case m.version < ipc.MetadataV4:
		return errors.New("its metadata is corrupt, or from before Arrow 0.8")
	case !compressed:
	case codec == 0 && method == 0:
		m.codec = columnar.LZ4Frame
	case codec == 1 && method == 0:
		m.codec = columnar.Zstd
	default:
		return fmt.Errorf("its compression (codec %d, method %d) is not supported", codec, method)
	}
	return nil
}

// startsWithSchema reports whether head is a metadata length and then a schema,
// whose first fields come early enough to be in the head.
func startsWithSchema(head []byte) bool {
	var m message
	return len(head) > 4 && m.parse(head[4:]) == nil && m.kind == ipc.MessageSchema && m.bodySize == 0 && m.version <= ipc.MetadataV5
}
