package ingest

import (
	"encoding/json"
	"strconv"
	"sync"

	"github.com/zeebo/xxh3"

	"tributary/internal/duck"
	"tributary/lineage/history"
)

// Dictionary gives equal texts one id, so that each is stored and analysed once.
type Dictionary struct {
	mutex   sync.RWMutex
	Entries map[int64]Entry
}

// Entry is a text and the engine that it belongs to.
type Entry struct {
	Engine string
	Text   string
}

// appendID may be given a text that shares memory with dst.
func (d *Dictionary) appendID(dst []byte, engine string, text []byte) []byte {
	id := int64(xxh3.HashSeed(text, xxh3.HashString(engine)))
	d.mutex.RLock()
	_, known := d.Entries[id]
	d.mutex.RUnlock()
	if !known {
		d.mutex.Lock()
		if d.Entries == nil {
			d.Entries = map[int64]Entry{}
		}
		d.Entries[id] = Entry{Engine: string([]byte(engine)), Text: string(text)}
		d.mutex.Unlock()
	}
	return strconv.AppendInt(dst[:0], id, 10)
}

// ShapeFunction returns shape_id(engine, sql), which masks the SQL and enters it.
func (d *Dictionary) ShapeFunction(engines map[string]Engine) duck.Function {
	return duck.Function{Name: "shape_id", Arguments: 2, Append: func(dst []byte, arguments []string) []byte {
		if dst = engines[arguments[0]].Dialect().Mask(dst, arguments[1]); len(dst) == 0 {
			return dst
		}
		return d.appendID(dst, arguments[0], dst)
	}}
}

// RecordFunction returns record_id(engine, reads, writes), which enters the
// engine's own record of a statement as JSON.
func (d *Dictionary) RecordFunction(engines map[string]Engine) duck.Function {
	return duck.Function{Name: "record_id", Arguments: 3, Append: func(dst []byte, arguments []string) []byte {
		record := engines[arguments[0]].Record(arguments[1], arguments[2])
		if len(record.Reads)+len(record.Writes) == 0 {
			return dst
		}
		return d.appendID(dst, arguments[0], encode(record))
	}}
}

func encode(record history.Record) []byte {
	encoded, _ := json.Marshal(record) // Texts and numbers always encode.
	return encoded
}
