//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCommands(t *testing.T) {
	term := shell(t, nil)
	for _, step := range [][2]string{
		{`\?`, `\watch [SECONDS] [QUERY]…jobs go on`},
		{`\d`, "There are no streams…"},
		{"CREATE STREAM s (a INT);", "\nok"},
		{`\d`, "│ s    │ stream │…(1 row)"},
		{`\d s`, "│ a    │ INT  │…(1 row)"},
		{`\wach`, `did you mean \watch?`},
		{`\format xml`, "unknown output format…"},
		{`\format jsonl`, "the format is jsonl"},
		{`\timing`, "timing is on"},
		{"SELECT 1 AS a;", "{\"a\":1}\ntime: …"},
		{`\timing off`, "timing is off"},
	} {
		term.enter(step[0], step[1])
	}
	term.press("SELECT 2 \\format csv\r")
	term.see("the format is csv\nstsql> SELECT 2$")
	term.press("\r\\q\r")
	term.exits(0)
}

func TestANarrowTerminalLosesNothing(t *testing.T) {
	t.Parallel()
	term := onTerminal(t, command(t, nil), 30, 40)
	term.atPrompt()
	term.enter("SELECT 1 AS n, 'a value that is wider than the screen' AS s;", `
│ 1 │ a value that is wider  │
│   │ than the screen        │
└───┴────────────────────────┘
(1 row)`)
	term.enter("SELECT 1000000001 AS a, 1000000002 AS b, 1000000003 AS c;", "\na │ 1000000001\nb │ 1000000002\nc │ 1000000003\n…(1 row)")
	term.enter("help", "\n  set, source, test, advance\n    watermark, …")
}

func TestDataCannotSteerTheTerminal(t *testing.T) {
	term := shell(t, files{"d.jsonl": `{"\u001b[5mname":"\u001b[5m\r\u009b","n":1}` + "\n"})
	for _, format := range []string{"table", "csv", "jsonl"} {
		term.enter(`\format `+format, format)
		term.enter("\x0cSELECT * FROM 'd.jsonl';", `[5m\r\u009b…`)
	}
	term.enter(`\chart`, `\x1b[5m\r\u009b 1 │█…`)
	if written := term.written(); strings.Contains(written, "\x1b[5m") || strings.Contains(written, "\u009b") {
		t.Errorf("the shell wrote %q", written)
	}
}

func TestInterruptStopsAFlood(t *testing.T) {
	term := shell(t, files{"d.csv": "k\n" + strings.Repeat("1\n", 100_000)})
	term.press("SELECT a.k FROM 'd.csv' a JOIN 'd.csv' b ON a.k = b.k;\r")
	term.see("│ 1 │\n│ 1 │")
	term.press(ctrlC)
	term.see("│ 1 │\n└───┘\n(… rows)\nstopped\nstsql>$")
	term.enter(`\chart`, "more rows not drawn)…")
}

func TestChart(t *testing.T) {
	term := shell(t, files{"d.csv": "n\n" + strings.Repeat("1\n", 10_001)})
	term.enter(`\chart`, "there is no result to draw…")
	term.enter("SELECT * FROM (VALUES (DATE '2026-01-01', 'a', 10), (DATE '2026-01-02', 'b', 5)) v (day, shop, n);", "(2 rows)")
	term.enter(`\chart`, "n by day, shop…10 ┤●…▲…2026-01-01 …2026-01-02\n● a   ▲ b")
	term.enter(`\chart bar shop n`, "a 10 │"+strings.Repeat("█", 60)+"\nb  5 │"+strings.Repeat("█", 30))
	term.enter("\\format csv\rSELECT * FROM 'd.csv'; \\chart", "…")
	term.see("(only the first 10000 of 10001 rows were kept for the chart)")
}

func TestWatchRepeatsAQuery(t *testing.T) {
	term := shell(t, files{"d.csv": "n\n1\n", "next.csv": "n\n1\n2\n"})
	term.press("SELECT SUM(n) AS total FROM 'd.csv' \\watch 0.1\r")
	const head = "\\watch 0.1\n┌───────┐\n│ total │\n├───────┤\n"
	term.see(head + "│     1 │\n└───────┘\nevery 100ms · Ctrl-C stops$")
	if err := os.Rename(filepath.Join(term.cmd.Dir, "next.csv"), filepath.Join(term.cmd.Dir, "d.csv")); err != nil {
		t.Fatal(err)
	}
	term.see(head + "│     3 │")
	term.press(ctrlC)
	term.see(head + "│     3 │\n└───────┘\nstopped\nstsql>$")
}
