package arrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"laltweb/internal/format/columnar"
	"laltweb/internal/pool"
)

// arrow-go hands out decoded arrays, but not where their buffers lie, so the
// few FlatBuffer fields that say so are read here. These are their numbers in
// Arrow's Message.fbs, Schema.fbs and File.fbs.
const (
	messageVersion, messageKind, messageHeader, messageBodySize       = 0, 1, 2, 3
	batchRows, batchNodes, batchBuffers, batchCompression, batchViews = 0, 1, 2, 3, 4
	compressionCodec, compressionMethod                               = 0, 1
	schemaFields, schemaMetadata                                      = 1, 2
	fieldName, fieldChildren, fieldMetadata                           = 0, 5, 6
	fieldDictionary, dictionaryID                                     = 4, 0
	dictionaryData, dictionaryIsDelta                                 = 1, 2
	footerDictionaries, footerBatches                                 = 2, 3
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

	// A dictionary batch has an id, and either replaces the dictionary or adds to it.
	dictionary int64
	isDelta    bool

	// The rest describes a record batch, or a dictionary's one column.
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
		if m.kind != recordBatch && m.kind != ipc.MessageDictionaryBatch {
			return nil
		}
		batch, _ := root.child(messageHeader)
		if m.kind == ipc.MessageDictionaryBatch {
			m.dictionary, m.isDelta = batch.GetInt64Slot(slot(dictionaryID), 0), batch.GetBoolSlot(slot(dictionaryIsDelta), false)
			batch, _ = batch.child(dictionaryData)
		}
		m.rows = batch.GetInt64Slot(slot(batchRows), 0)
		m.nodes = batch.appendInt64s(m.nodes[:0], batchNodes, 2)
		m.buffers = batch.appendInt64s(m.buffers[:0], batchBuffers, 2)
		m.views = batch.appendInt64s(m.views[:0], batchViews, 1)
		var compression object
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

// startsWithSchema reports whether the head of a file is a metadata length and
// then a schema, whose first fields come early enough to be in the head.
func startsWithSchema(head []byte, size int64) bool {
	head, marked := bytes.CutPrefix(head, []byte(continuation))
	if len(head) <= 4 {
		return false
	}
	// Before Arrow 0.15 there was no marker, so the length has to be plausible: it pads the message to 8 bytes.
	if end := 4 + int64(binary.LittleEndian.Uint32(head)); !marked && (end%8 != 0 || end > size) {
		return false
	}
	var m message
	return m.parse(head[4:]) == nil && m.kind == ipc.MessageSchema && m.bodySize == 0 && m.version <= ipc.MetadataV5
}

// checkShape checks that a batch has the arrays and buffers that its columns need, which end at total.
func (m *message) checkShape(total position) error {
	if len(m.nodes) != 2*total.nodes || len(m.views) != total.views ||
		slices.ContainsFunc(m.views, func(n int64) bool { return n < 0 || n > int64(len(m.buffers)) }) ||
		len(m.buffers) != 2*m.firstBuffer(total) {
		return fmt.Errorf("its %d arrays and %d buffers do not match the schema", len(m.nodes)/2, len(m.buffers)/2)
	}
	return nil
}

// firstBuffer returns the number of the first buffer of the array at a position.
func (m *message) firstBuffer(p position) int {
	for _, extra := range m.views[:p.views] {
		p.buffers += int(extra)
	}
	return p.buffers
}

// locate returns where a buffer is, having checked that it has the bytes needed.
func (m *message) locate(cursor *columnar.Cursor, buffer int, needed int64) (columnar.Page, error) {
	const prefixSize, leftAsItIs = 8, -1
	offset, length := m.buffers[2*buffer], m.buffers[2*buffer+1]
	page := columnar.Page{Offset: m.body + offset, Stored: length, Size: length}
	if offset|length < 0 || length > m.bodySize-offset {
		return page, fmt.Errorf("a buffer claims %d bytes at offset %d of a body of %d", length, offset, m.bodySize)
	}
	if m.codec != columnar.Uncompressed {
		page.Size = 0
	}
	if m.codec != columnar.Uncompressed && length >= prefixSize {
		prefix, err := cursor.Read(page.Offset, prefixSize)
		if err != nil {
			return page, err
		}
		page = columnar.Page{Offset: page.Offset + prefixSize, Stored: length - prefixSize, Codec: m.codec}
		if page.Size = int64(binary.LittleEndian.Uint64(prefix)); page.Size == leftAsItIs {
			page.Codec, page.Size = columnar.Uncompressed, page.Stored
		}
	}
	if page.Size < needed {
		return page, fmt.Errorf("a buffer needs %d bytes, but has %d", needed, page.Size)
	}
	return page, nil
}
