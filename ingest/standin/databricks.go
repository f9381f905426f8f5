package standin

import (
	"context"
	"encoding/binary"
	"net/http"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"
)

// Databricks starts a server with the warehouse /sql. It accepts the Secret, as a token or in exchange for one.
func Databricks() *Server {
	return start(nil, func(s *Server) map[string]http.HandlerFunc {
		offsets := map[int]int{}
		return map[string]http.HandlerFunc{
			"POST /oidc/v1/token": func(w http.ResponseWriter, r *http.Request) {
				_, secret, _ := r.BasicAuth()
				s.grantIf(w, secret == Secret)
			},
			"POST /sql": func(w http.ResponseWriter, r *http.Request) { s.thriftCall(w, r, offsets) },
		}
	})
}

// fields is a Thrift struct, by the field numbers of Hive's TCLIService.
type fields map[int16]any

func (s *Server) thriftCall(w http.ResponseWriter, r *http.Request, offsets map[int]int) {
	ctx := r.Context()
	in := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportR(r.Body), nil)
	method, _, sequence, _ := in.ReadMessageBegin(ctx)
	request, _ := readFields(ctx, in)[1].(fields)
	if method == "ExecuteStatement" && s.throttles(w) {
		return
	}
	if !s.accepts(bearer(r)) {
		w.Header().Set("X-Databricks-Reason-Phrase", "the token "+bearer(r)+" is invalid or has expired")
		w.WriteHeader(http.StatusForbidden)
		return
	}
	const (
		version8, finished, stringType, columnBased = int32(0xA508), int32(2), int32(7), int32(1)
	)
	handle := func(number int) fields {
		id := string(binary.BigEndian.AppendUint64(make([]byte, 8), uint64(number)))
		return fields{1: id, 2: id}
	}
	fine := fields{1: int32(0)}
	schema := fields{1: fine, 1281: columnBased, 2: fields{1: []any{
		fields{1: "json", 2: fields{1: []any{fields{1: fields{1: stringType}}}}, 3: int32(1)},
	}}}
	response := fields{1: fine}
	switch method {
	case "OpenSession":
		response[2], response[3] = version8, fields{1: handle(0)}
	case "ExecuteStatement":
		number, err := s.run(request[2].(string))
		if err != nil {
			response[1] = fields{1: int32(3), 5: err.Error()}
			break
		}
		response[2] = fields{1: handle(number), 2: int32(0), 3: true}
		response[1281] = fields{1: fields{1: fine, 2: finished}, 2: schema}
	case "GetResultSetMetadata":
		response = schema
	case "FetchResults":
		number := int(binary.BigEndian.Uint64([]byte(request[1].(fields)[1].(fields)[1].(string))[8:]))
		rows, more, ok := s.page(w, number, offsets[number])
		if !ok {
			return
		}
		var values []any
		for _, row := range rows {
			values = append(values, row)
		}
		column := fields{7: fields{1: values, 2: strings.Repeat("\x00", pageSize)}}
		response[2], response[3], response[1281] = more, fields{1: int64(offsets[number]), 2: []any{}, 3: []any{column}}, schema
		offsets[number] += len(rows)
	}
	// The driver reports what it can't read, so errors are passed over.
	out := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportW(w), nil)
	_ = out.WriteMessageBegin(ctx, method, thrift.REPLY, sequence)
	writeValue(ctx, out, fields{0: response})
	_ = out.Flush(ctx)
}

// readFields keeps texts and structs.
func readFields(ctx context.Context, in thrift.TProtocol) fields {
	found := fields{}
	for {
		switch _, kind, id, err := in.ReadFieldBegin(ctx); {
		case err != nil || kind == thrift.STOP:
			return found
		case kind == thrift.STRUCT:
			found[id] = readFields(ctx, in)
		case kind == thrift.STRING:
			found[id], _ = in.ReadString(ctx)
		default:
			_ = in.Skip(ctx, kind)
		}
	}
}

func thriftType(value any) thrift.TType {
	switch value.(type) {
	case bool:
		return thrift.BOOL
	case int32:
		return thrift.I32
	case int64:
		return thrift.I64
	case string:
		return thrift.STRING
	case []any:
		return thrift.LIST
	default:
		return thrift.STRUCT
	}
}

func writeValue(ctx context.Context, out thrift.TProtocol, value any) {
	switch value := value.(type) {
	case bool:
		_ = out.WriteBool(ctx, value)
	case int32:
		_ = out.WriteI32(ctx, value)
	case int64:
		_ = out.WriteI64(ctx, value)
	case string:
		_ = out.WriteString(ctx, value)
	case []any:
		_ = out.WriteListBegin(ctx, thriftType(append(value, nil)[0]), len(value))
		for _, item := range value {
			writeValue(ctx, out, item)
		}
	case fields:
		for id, member := range value {
			_ = out.WriteFieldBegin(ctx, "", thriftType(member), id)
			writeValue(ctx, out, member)
		}
		_ = out.WriteFieldStop(ctx)
	}
}
