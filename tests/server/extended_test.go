package server

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

func TestPortalsEndWithTheirBlock(t *testing.T) {
	r := start(t, totals)
	for _, end := range []string{"COMMIT; BEGIN", "ROLLBACK; BEGIN", "DISCARD ALL"} {
		c := r.connect()
		c.exec("BEGIN")
		exchange(t, c, strings.Fields("ParseComplete BindComplete ReadyForQuery"),
			&pgproto3.Parse{Query: "SELECT 1"}, &pgproto3.Bind{DestinationPortal: "p"}, &pgproto3.Sync{})
		c.exec(end)
		exchange(t, c, strings.Fields("ErrorResponse ReadyForQuery"), &pgproto3.Execute{Portal: "p"}, &pgproto3.Sync{})
	}
}

func TestOnlyAPortalOfRowsOutlastsItsStatement(t *testing.T) {
	r := start(t, totals)
	for sql, answers := range map[string]string{
		"INSERT INTO t VALUES (1)":  "CommandComplete ErrorResponse",
		"COPY (SELECT 1) TO STDOUT": "CopyOutResponse CopyData CopyDone CommandComplete ErrorResponse",
		"SELECT 1":                  "DataRow CommandComplete CommandComplete",
		" ":                         "EmptyQueryResponse EmptyQueryResponse",
	} {
		exchange(t, r.connect(), strings.Fields("ParseComplete BindComplete "+answers+" ReadyForQuery"),
			&pgproto3.Parse{Query: sql}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Execute{}, &pgproto3.Sync{})
	}
}

func TestMistakenMessagesLeaveTheConnectionOpen(t *testing.T) {
	r := start(t, "")
	one := [][]byte{[]byte("1")}
	for _, message := range []pgproto3.FrontendMessage{
		&pgproto3.Bind{Parameters: one, ParameterFormatCodes: []int16{2}},
		&pgproto3.Bind{Parameters: one, ResultFormatCodes: []int16{2}},
		&pgproto3.Describe{ObjectType: 'X'},
		&pgproto3.Close{ObjectType: 'X'},
	} {
		exchange(t, r.connect(), strings.Fields("ParseComplete BindComplete ErrorResponse ReadyForQuery"),
			&pgproto3.Parse{Query: "SELECT $1"}, &pgproto3.Bind{Parameters: one}, message, &pgproto3.Sync{})
	}
	c := r.connect()
	exchange(t, c, strings.Fields("ErrorResponse ReadyForQuery"), &pgproto3.FunctionCall{Function: 1})
	c.expect("1", "SELECT 1")
}

func TestUnreadableParameters(t *testing.T) {
	c := start(t, "").connect().PgConn()
	const integers = 1007
	for format, code := range []string{"22P02", "22P03"} {
		result := c.ExecParams(t.Context(), "SELECT $1", [][]byte{[]byte("{1")}, []uint32{integers}, []int16{int16(format)}, nil).Read()
		checkError(t, result.Err, code, "parameter $1")
	}
}
