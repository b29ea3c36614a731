package server

import (
	"io"
	"net"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

const names = "CREATE TABLE names (name VARCHAR PRIMARY KEY)"

func (c *client) copyIn(sql, data string) error {
	_, err := c.PgConn().CopyFrom(c.t.Context(), strings.NewReader(data), sql)
	return err
}

func TestCopyThatIsCutOffStoresNothing(t *testing.T) {
	r := start(t, names)
	c := r.connect()
	exchange(t, c, []string{"CopyInResponse"}, &pgproto3.Query{String: "COPY names FROM STDIN"}, &pgproto3.CopyData{Data: []byte("whole\nha")})
	raw := c.PgConn().Conn().(*net.TCPConn)
	must(t, raw.CloseWrite())
	_, _ = io.ReadAll(raw) // until the server hangs up

	c = r.connect()
	exchange(t, c, strings.Fields("CopyInResponse ErrorResponse ReadyForQuery"),
		&pgproto3.Query{String: "COPY names FROM STDIN"}, &pgproto3.CopyData{Data: []byte("whole\r")}, &pgproto3.CopyFail{})
	c.expect("0", "SELECT COUNT(*) FROM names")
}

func TestCopyLineEnds(t *testing.T) {
	c := start(t, names).connect()
	for _, test := range []struct{ options, data, want string }{
		{"", "a\rb\r", "<a> <b>"},
		{"", "a\r\nb\nc", "<a> <b> <c>"},
		{"", "a\\\nb\nc\\\r\nd\\\\\n", "<a\nb> <c\r> <d\\>"},
		{"", "a\r\\.\r", "<a>"},
		{"(FORMAT csv, HEADER 1)", "name\r\"a\rb\n\"\rc\\\r", "<a\rb\n> <c\\>"},
		{"(FORMAT csv, HEADER 0)", "a\n", "<a>"},
	} {
		if err := c.copyIn("COPY names FROM STDIN "+test.options, test.data); err != nil {
			t.Errorf("%q: %v", test.data, err)
		}
		c.expect(test.want, "SELECT STRING_AGG('<' || name || '>', ' ' ORDER BY name) FROM names")
		c.exec("DELETE FROM names")
	}
	for _, data := range []string{"a\nb\rc\n", "a\rb\n", "a\rb\r\n"} {
		checkError(t, c.copyIn("COPY names FROM STDIN", data), "22000", "row 2: it ends differently")
	}
}

func TestCopyRefusesOptionsThatWouldNotReadBack(t *testing.T) {
	c := start(t, names).connect()
	for _, options := range []string{"DELIMITER 'n'", "DELIMITER '1'", "DELIMITER '.'", "DELIMITER 'N'", "CSV NULL 'a,b'", `CSV NULL '"'`, "NULL 'a\nb'"} {
		_, err := c.PgConn().CopyTo(t.Context(), io.Discard, "COPY names TO STDOUT "+options)
		checkError(t, err, "22023", "choose another")
	}
}

const binarySignature = "PGCOPY\n\xff\r\n\x00"

func TestBinaryCopyIsChecked(t *testing.T) {
	c := start(t, "CREATE STREAM names (name VARCHAR)").connect()
	const sql, zero, row = "COPY names FROM STDIN BINARY", "\x00\x00\x00\x00", "\x00\x01\x00\x00\x00\x01a"
	for data, part := range map[string]string{
		"\x00\x01\x00\x00" + zero + row + "\xff\xff": "flag",
		zero + zero + row + "\xff\xfe":               "-2 values",
		zero + zero + "\x00\x01\xff\xff\xff\xfe":     "length -2",
	} {
		checkError(t, c.copyIn(sql, binarySignature+data), "22000", part)
	}
	// The low flags and an extension of the header are passed over.
	must(t, c.copyIn(sql, binarySignature+"\x00\x00\x00\x01"+"\x00\x00\x00\x02xx"+row+"\xff\xff"))
	c.expect("a", "SELECT * FROM names")
}

func TestTheBinaryHeaderHasNoMessageOfItsOwn(t *testing.T) {
	c := start(t, names).connect()
	copyOut := &pgproto3.Query{String: "COPY names TO STDOUT BINARY"}
	exchange(t, c, strings.Fields("CopyOutResponse CopyData CopyDone CommandComplete ReadyForQuery"), copyOut)
	c.exec("INSERT INTO names VALUES ('a'), ('b')")
	exchange(t, c, strings.Fields("CopyOutResponse CopyData CopyData CopyData CopyDone CommandComplete ReadyForQuery"), copyOut)
}

func TestCopyAsAnExtendedQuery(t *testing.T) {
	c := start(t, names).connect()
	bind, describe, execute, sync := &pgproto3.Bind{}, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{MaxRows: 1}, &pgproto3.Sync{}
	exchange(t, c, strings.Fields("ParseComplete BindComplete NoData CopyInResponse CommandComplete ReadyForQuery"),
		&pgproto3.Parse{Query: "COPY names FROM STDIN"}, bind, describe, execute, sync, &pgproto3.CopyData{Data: []byte("a\nb\n")}, &pgproto3.CopyDone{}, sync)
	exchange(t, c, strings.Fields("ParseComplete BindComplete NoData CopyOutResponse CopyData CopyData CopyDone CommandComplete ReadyForQuery"),
		&pgproto3.Parse{Query: "COPY names TO STDOUT"}, bind, describe, execute, sync)
}
