package server

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

const everyType = `CREATE STREAM every (b BOOLEAN, i INT, n BIGINT, f DOUBLE, d DECIMAL(30,4), s VARCHAR, y BYTES, day DATE, ts TIMESTAMP,
	j JSON, tags ARRAY<VARCHAR>, sizes ARRAY<BIGINT>, place ROW<x INT, name VARCHAR>);`

var (
	instant   = time.Date(1999, 12, 31, 23, 59, 58, 123456000, time.UTC)
	oneOfEach = []any{
		true, int32(-7), int64(1) << 60, 0.1, "-12345678901234567890.0100", "it's\t\\ \"é\"\n,", []byte{0, 255}, time.Date(1969, 7, 20, 0, 0, 0, 0, time.UTC), instant,
		map[string]any{"a": []any{1.0}}, []string{"a b", "", "NULL", `"\`}, []*int64{new(int64(1)), nil}, map[string]any{"x": 1.0, "name": "n"},
	}
)

const oneOfEachText = "t|-7|1152921504606846976|0.1|-12345678901234567890.0100|it's\t\\ \"é\"\n,|\\x00ff|1969-07-20|1999-12-31 23:59:58.123456+00|" +
	`{"a":[1]}|{"a b","","NULL","\"\\"}|{1,NULL}|{"x":1,"name":"n"}`

const insertEvery = "INSERT INTO every VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)"

func TestTypeIDs(t *testing.T) {
	c := start(t, everyType).connect()
	want := []uint32{16, 23, 20, 701, 1700, 25, 17, 1082, 1184, 114, 1009, 1016, 114}
	insert, err := c.Prepare(t.Context(), "", insertEvery)
	if must(t, err); !reflect.DeepEqual(insert.ParamOIDs, want) || insert.Fields != nil {
		t.Errorf("INSERT has the parameters %v and the fields %v", insert.ParamOIDs, insert.Fields)
	}
	query, err := c.Prepare(t.Context(), "", "SELECT * FROM every")
	must(t, err)
	for i, field := range query.Fields {
		if field.DataTypeOID != want[i] || field.Name == "d" && field.TypeModifier != 30<<16+4+4 {
			t.Errorf("%+v", field)
		}
	}
}

func TestValuesGoInAndComeBack(t *testing.T) {
	c := start(t, everyType).connect()
	c.exec(insertEvery, oneOfEach...)
	c.exec(insertEvery, make([]any, len(oneOfEach))...)
	c.expect(oneOfEachText+"\n"+strings.Repeat("NULL|", len(oneOfEach)-1)+"NULL", "SELECT * FROM every")

	for _, format := range []int16{pgx.TextFormatCode, pgx.BinaryFormatCode} {
		got := make([]any, len(oneOfEach))
		for i, value := range oneOfEach {
			got[i] = reflect.New(reflect.TypeOf(value)).Interface()
		}
		must(t, c.QueryRow(t.Context(), "SELECT * FROM every LIMIT 1", pgx.QueryResultFormats{format}).Scan(got...))
		for i, want := range oneOfEach {
			value := reflect.ValueOf(got[i]).Elem().Interface()
			if at, ok := value.(time.Time); ok {
				value = at.UTC()
			}
			if !reflect.DeepEqual(value, want) {
				t.Errorf("format %d: got %#v, want %#v", format, value, want)
			}
		}
	}
}

func TestBinaryDecimals(t *testing.T) {
	c, random := start(t, "").connect(), rand.New(rand.NewPCG(1, 2))
	for range 200 {
		digits := func(n int) (text string) {
			for range n {
				text += string("0000123459"[random.IntN(10)])
			}
			return text
		}
		scale := 1 + random.IntN(18)
		sql := fmt.Sprintf("SELECT CAST('%s%s.%s' AS DECIMAL(38,%d))", "- "[random.IntN(2):][:1], digits(1+random.IntN(20)), digits(scale), scale)
		var number pgtype.Numeric
		must(t, c.QueryRow(t.Context(), sql, pgx.QueryResultFormats{pgx.BinaryFormatCode}).Scan(&number))
		c.expect("t", "SELECT $1 = ("+strings.TrimPrefix(sql, "SELECT ")+")", number)
	}
}

func TestParametersTakeTheTypeOfTheirPlace(t *testing.T) {
	c := start(t, everyType).connect()
	c.exec(insertEvery, oneOfEach...)
	for sql, want := range map[string][]uint32{
		"SELECT $1":                                                      {25},
		"SELECT $1::INT, CAST($2 AS DATE)":                               {23, 1082},
		"SELECT 1 FROM every WHERE $1 = n AND d > $2":                    {20, 1700},
		"SELECT 1 FROM every WHERE $1 OR i IN ($2, $3)":                  {16, 23, 23},
		"SELECT 1 FROM every WHERE ts BETWEEN $1 AND now() - $2":         {1184, 1186},
		"SELECT s || $1, i || $2 FROM every WHERE s LIKE $3":             {25, 25, 25},
		"SELECT substr(s, $1), coalesce(f, $2) FROM every":               {20, 701},
		"SELECT CASE WHEN b THEN $1 ELSE n END FROM every":               {20},
		"SELECT i FROM every WHERE i = $1 OR n = $1 LIMIT $2 OFFSET $3":  {23, 20, 20},
		"EXPLAIN SELECT SUM(n) FROM every GROUP BY s HAVING SUM(f) > $1": {701},
	} {
		if got, err := c.Prepare(t.Context(), "", sql); err != nil || !reflect.DeepEqual(got.ParamOIDs, want) {
			t.Errorf("%s: got %v, %v; want %v", sql, got, err, want)
		}
	}
	c.expect("-7", "SELECT i FROM every WHERE ts + $1 > $2 AND s <> $3 LIMIT $4", 2*time.Second, instant.Add(time.Second), "'; DROP STREAM every; --", 5)
	c.expect("", "SELECT i FROM every WHERE d = $1", "-12345678901234567890.01001") // it is not rounded to the column's scale
	c.expect("-7", "SELECT i FROM every WHERE i = $1 AND tags = $2", pgx.QueryExecModeExec, -7, oneOfEach[10])
	c.refuses("22P02", "'x'", "SELECT i FROM every WHERE i = $1", pgx.QueryExecModeExec, "x")
	c.refuses("0A000", "cannot have parameters", "CREATE VIEW v AS SELECT $1", "x")
}

func TestSpellingsOfBytesAndArrays(t *testing.T) {
	c := start(t, "CREATE STREAM s (y BYTES)").connect()
	const refused = ""
	for _, test := range []struct {
		oid        uint32
		text, want string
	}{
		{pgtype.ByteaOID, `a\000\\x`, `\x61005c78`}, {pgtype.ByteaOID, `\xDE AD`, `\xdead`}, {pgtype.ByteaOID, `a\12`, refused}, {pgtype.ByteaOID, `\400`, refused},
		{pgtype.ByteaArrayOID, `{"\\001"}`, `{"\\x01"}`},
		{pgtype.TextArrayOID, `{ a b , "c " ,null,"null",\NULL, d\ ,\,} `, `{"a b","c ",NULL,"null","NULL","d ",","}`}, {pgtype.TextArrayOID, `{ }`, `{}`},
		{pgtype.TextArrayOID, `{a,}`, refused}, {pgtype.TextArrayOID, `{{a}}`, refused}, {pgtype.TextArrayOID, `{"a}`, refused},
		{pgtype.TextArrayOID, `{"a"b}`, refused}, {pgtype.TextArrayOID, `{a\}`, refused},
	} {
		result := c.PgConn().ExecParams(t.Context(), "SELECT $1", [][]byte{[]byte(test.text)}, []uint32{test.oid}, nil, nil).Read()
		if test.want == refused {
			checkError(t, result.Err, "22P02", "parameter $1")
		} else if result.Err != nil || string(result.Rows[0][0]) != test.want {
			t.Errorf("%s: got %s, %v; want %s", test.text, result.Rows, result.Err, test.want)
		}
	}
	must(t, c.copyIn("COPY s FROM STDIN CSV", `\001`))
	must(t, c.PgConn().ExecParams(t.Context(), "INSERT INTO s VALUES ($1)", [][]byte{[]byte(`\002`)}, nil, nil, nil).Read().Err)
	c.expect("\\x01\n\\x02", "SELECT * FROM s")
}

func TestTimeZone(t *testing.T) {
	c := start(t, "").connect(func(c *pgx.ConnConfig) { c.RuntimeParams["timezone"] = "Asia/Kolkata" })
	c.expect("2000-01-01 05:29:58.123456+05:30", "SELECT $1::TIMESTAMP", instant)
	c.exec("SET TIME ZONE 'America/Lima'")
	if told := c.PgConn().ParameterStatus("TimeZone"); told != "America/Lima" {
		t.Errorf("the client was told of %s", told)
	}
	c.exec("RESET ALL")
	c.expect("Asia/Kolkata", "SHOW TIME ZONE")
}

func TestCopyOutAndInAgain(t *testing.T) {
	c := start(t, everyType).connect()
	rows := [][]any{oneOfEach, make([]any, len(oneOfEach))}
	columns := strings.Fields("b i n f d s y day ts j tags sizes place")
	if n, err := c.CopyFrom(t.Context(), pgx.Identifier{"every"}, columns, pgx.CopyFromRows(rows)); n != 2 || err != nil {
		t.Fatal(n, err)
	}
	c.exec(`INSERT INTO every (s, y) VALUES ('', ''), ('\.', NULL), ('\N', NULL)`)
	want, err := c.text("SELECT * FROM every")
	if must(t, err); !strings.HasPrefix(want, oneOfEachText) {
		t.Fatal(want)
	}
	for i, options := range []string{"", "CSV HEADER", "(FORMAT binary)", "WITH (FORMAT csv, DELIMITER ';', NULL 'none')", "DELIMITER AS '|'"} {
		var data bytes.Buffer
		_, err := c.PgConn().CopyTo(t.Context(), &data, "COPY every TO STDOUT "+options)
		must(t, err)
		name := fmt.Sprint("again", i)
		c.exec(strings.Replace(everyType, "every", name, 1))
		if tag, err := c.PgConn().CopyFrom(t.Context(), &data, "COPY "+name+" FROM STDIN "+options); tag.String() != "COPY 5" {
			t.Errorf("%s: %v, %v", options, tag, err)
		}
		c.expect(want, "SELECT * FROM "+name)
	}
}

func TestCopyInIsAllOrNothing(t *testing.T) {
	c := start(t, "CREATE STREAM s (n INT, name VARCHAR)").connect()
	many := strings.Repeat("1,a\n", 5000)
	for data, part := range map[string]string{
		many + "x,b\n" + many: "row 5001: column n: cannot read 'x' as INT",
		many + "1\n":          "row 5001: it has 1 value for 2 columns",
		"1,a,b\n":             "row 1: it has 3 values",
		"1,\"a\n":             "never closed",
		"1,a\n\\.\n2,b\n":     "follows the mark",
	} {
		if _, err := c.PgConn().CopyFrom(t.Context(), strings.NewReader(data), "COPY s FROM STDIN CSV"); err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q", err, part)
		}
	}
	c.expect("0", "SELECT COUNT(*) FROM s")
	_, err := c.PgConn().CopyFrom(t.Context(), strings.NewReader("a\\x41\\101\\,\r\n\\N"), "COPY s (name) FROM STDIN")
	must(t, err)
	c.expect("NULL|aAA,\nNULL|NULL", "SELECT * FROM s")
}
