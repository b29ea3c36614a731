package function

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/expr"
)

func TestText(t *testing.T) {
	data := &expr.Const{Value: &column.Vector{Type: column.Bytes, Offsets: []int{0, 2}, Bytes: []byte{0, 0xff}}}
	check(t, utc, []example{
		{"length", args{"日本語"}, "3"},
		{"length", args{nil}, "NULL"},
		{"octet_length", args{data}, "2"},
		{"upper", args{"az@[`{é"}, "AZ@[`{É"},
		{"lower", args{"AZ@[`{É"}, "az@[`{é"},
		{"trim", args{" \u00a0a\t "}, "a\t"},
		{"ltrim", args{"éxaé", "xé"}, "aé"},
		{"rtrim", args{"a ", ""}, "a "},
		{"substring", args{"héllo", 0, 3}, "hé"},
		{"substring", args{"héllo", -4}, "éllo"},
		{"substring", args{"héllo", -7, 4}, "hé"},
		{"substring", args{"héllo", 3, -2}, "hé"},
		{"substring", args{"héllo", 2, math.MaxInt64}, "éllo"},
		{"substring", args{"héllo", math.MinInt64}, "héllo"},
		{"left", args{"héllo", -3}, "hé"},
		{"right", args{"héllo", 4}, "éllo"},
		{"right", args{"héllo", -2}, "llo"},
		{"concat", args{nil}, ""},
		{"concat_ws", args{",", nil, "", nil, number("1.50")}, ",1.50"},
		{"concat_ws", args{nil, "a"}, "NULL"},
		{"||", args{"a", nil}, "NULL"},
		{"||", args{1, date("2026-01-01")}, "12026-01-01"},
		{"||", args{data, data}, `\x00ff00ff`},
		{"replace", args{"aaa", "aa", "b"}, "ba"},
		{"replace", args{"abc", "", "x"}, "abc"},
		{"strpos", args{"héllo", "l"}, "3"},
		{"strpos", args{"héllo", "x"}, "0"},
		{"split_part", args{"a,,c", ",", -1}, "c"},
		{"split_part", args{"a,,c", ",", 4}, ""},
		{"split_part", args{"a,,c", ",", 0}, ""},
		{"split_part", args{"héllo", "", 2}, "é"},
		{"lpad", args{"a", 4, "éx"}, "éxéa"},
		{"rpad", args{"héllo", 2, ""}, "hé"},
		{"lpad", args{"a", 3, ""}, "error: lpad('a', 3, '') has nothing to fill with"},
		{"repeat", args{"a", -1}, ""},
		{"repeat", args{"", math.MaxInt64}, ""},
		{"reverse", args{"héllo"}, "olléh"},
		{"md5", args{""}, "d41d8cd98f00b204e9800998ecf8427e"},
	})
}

func TestBuiltTextIsCapped(t *testing.T) {
	const tooLong = "error: longer than 16 MiB"
	half, many := strings.Repeat("a", maxText/2), strings.Repeat("b", 1000)
	check(t, utc, []example{
		{"length", args{must(Concat(utc, expr.Text(half), expr.Text(half)))}, strconv.Itoa(maxText)},
		{"concat_ws", args{",", half, half}, tooLong},
		{"repeat", args{"ab", math.MaxInt64}, tooLong},
		{"rpad", args{"a", maxText + 2, "b"}, tooLong},
		{"replace", args{many, "b", half}, tooLong},
		{"regexp_replace", args{many, ".+", strings.Repeat(`\0`, 20_000)}, tooLong},
	})
}

func TestRegularExpressions(t *testing.T) {
	check(t, utc, []example{
		{"regexp_matches", args{"a\nb", "a.b"}, "false"},
		{"regexp_matches", args{"a\nB", "a.b", literal("si")}, "true"},
		{"regexp_matches", args{"axb", "a.b", literal("l")}, "false"},
		{"regexp_matches", args{"a", "a", literal("g")}, "error: regexp_matches has no option 'g'"},
		{"regexp_matches", args{"a", "("}, "error: '(' is not a regular expression: missing closing )"},
		{"regexp_extract", args{"abc", "x"}, ""},
		{"regexp_extract", args{"abc", "(x)?b", 1}, ""},
		{"regexp_extract", args{"abc", "(b)", 2}, ""},
		{"regexp_replace", args{"abcb", "(b)", `[\1\0\\$1]`}, `a[bb\$1]cb`},
		{"regexp_replace", args{"aéc", "x*", "-", literal("g")}, "-a-é-c-"},
		{"regexp_replace", args{"abc", "(b)", `\2`}, "error: the number of a group"},
	})
}

func TestAPatternMayChangeFromRowToRow(t *testing.T) {
	pattern, batch := expr.NewColumn("p", column.Varchar), column.NewBatch([]column.Type{column.Varchar})
	for _, text := range []string{"", "b", "b", "(", "(", "c$", ""} {
		batch.Columns[0].AppendText([]byte(text))
		batch.Rows++
	}
	e := must(Bind(utc, "regexp_extract", []expr.Expr{expr.Text("abc"), pattern}))
	v, faults := expr.Compile([]*expr.Column{pattern}, e).Eval(batch)
	var got []string
	for row := range v.Len() {
		got = append(got, convert.String(v, row, utc.Zone))
	}
	if !slices.Equal(got, []string{"", "b", "b", "NULL", "NULL", "c", ""}) || len(faults) != 2 {
		t.Errorf("got %q and %v", got, faults)
	}
}

func TestLike(t *testing.T) {
	check(t, utc, []example{
		{"like", args{`a\b`, `a\_`}, "true"},
		{"like", args{nil, "%"}, "NULL"},
		{"like !", args{"10%", "%!%"}, "true"},
		{"like !", args{"10x", "%!%"}, "false"},
		{"like %", args{"a%", "a%%"}, "true"},
		{"ilike X", args{"x_", "xX_"}, "true"},
		{"like !", args{"a", "a!"}, "error: ends with its escape character"},
		{"like !!", args{"a", "a"}, "error: ESCAPE needs one character"},
		{"like", args{1, "1"}, "error: LIKE needs VARCHAR"},
		{"like", args{strings.Repeat("a", 5000), strings.Repeat("%a", 100) + "b"}, "false"},
	})
}

func TestLikeAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	word := func(alphabet string) string {
		letters, text := []rune(alphabet), ""
		for range random.IntN(6) {
			text += string(letters[random.IntN(len(letters))])
		}
		return text
	}
	for range 3000 {
		text, pattern := word("aaéÉ語"), word("aé語%%_")
		source := "^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$"
		check(t, utc, []example{
			{"like", args{text, pattern}, strconv.FormatBool(regexp.MustCompile(source).MatchString(text))},
			{"ilike", args{text, pattern}, strconv.FormatBool(regexp.MustCompile("(?i)" + source).MatchString(text))},
		})
	}
}
