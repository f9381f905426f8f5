package duck

import (
	"context"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2"
)

// Function is Go code that SQL calls. It takes and returns text, the one type
// that the driver passes without copying; SQL casts the result.
type Function struct {
	Name      string
	Arguments int
	// Append adds the result to dst, and may run on several threads. Arguments
	// are valid only until it returns. NULL and empty text stand for each other.
	Append func(dst []byte, arguments []string) []byte
}

// Register makes functions callable.
func (db *DB) Register(functions ...Function) error {
	text, err := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR)
	if err != nil {
		return err
	}
	for _, f := range functions {
		config := duckdb.ScalarFuncConfig{ResultTypeInfo: text, SpecialNullHandling: true}
		for range f.Arguments {
			config.InputTypeInfos = append(config.InputTypeInfos, text)
		}
		if err := duckdb.RegisterScalarUDF(db.Conn, f.Name, &scalar{Function: f, config: config}); err != nil {
			return err
		}
	}
	return nil
}

type scalar struct {
	Function
	config duckdb.ScalarFuncConfig
}

func (s *scalar) Config() duckdb.ScalarFuncConfig { return s.config }

func (s *scalar) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{ChunkContextExecutor: s.execute}
}

func (s *scalar) execute(_ context.Context, chunk *duckdb.ChunkIteratorState) error {
	inputs, err := textViews(chunk.GetInputChunk())
	if err != nil {
		return err
	}
	output, err := duckdb.GetVectorWriter[string](chunk.GetResultVector())
	if err != nil {
		return err
	}
	arguments := make([]string, len(inputs))
	var result []byte
	for row := range output.Len() {
		for i, input := range inputs {
			if arguments[i], _, err = input.GetValueBorrowed(row); err != nil {
				return err
			}
		}
		if result = s.Append(result[:0], arguments); len(result) == 0 {
			err = output.SetNull(row)
		} else {
			err = output.Set(row, unsafe.String(&result[0], len(result))) // Set copies it.
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func textViews(chunk *duckdb.DataChunk) ([]duckdb.VectorView[string], error) {
	views := make([]duckdb.VectorView[string], chunk.ColumnCount())
	for i := range views {
		vector, err := chunk.GetVector(i)
		if err != nil {
			return nil, err
		}
		if views[i], err = duckdb.GetVectorView[string](vector); err != nil {
			return nil, err
		}
	}
	return views, nil
}
