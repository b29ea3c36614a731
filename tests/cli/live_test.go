//go:build unix

package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"stsql/repl/demo"
)

const followed = "CREATE STREAM s (k VARCHAR, ts TIMESTAMP, WATERMARK FOR ts LAG 1 SECOND) " +
	"WITH (connector = 'file', path = 'd.jsonl', follow = true, on_error = 'skip');"

func event(key string, minute int) string {
	return fmt.Sprintf(`{"k":%q,"ts":"2025-01-01 10:%02d:00"}`+"\n", key, minute)
}

// following starts a shell with the stream s, to which feed adds.
func following(t *testing.T, first string) (term *terminal, feed func(string)) {
	t.Helper()
	term = shell(t, files{"d.jsonl": first})
	term.enter(followed, "\nok")
	term.press("\x0c")
	return term, func(lines string) {
		file, err := os.OpenFile(filepath.Join(term.cmd.Dir, "d.jsonl"), os.O_WRONLY|os.O_APPEND, 0)
		if err == nil {
			_, err = file.WriteString(lines)
		}
		if err := errors.Join(err, file.Close()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnUpdatingResultIsRedrawnInPlace(t *testing.T) {
	term, feed := following(t, event("b", 0))
	term.press("SELECT k, COUNT(*) AS n FROM s GROUP BY k EMIT CHANGES;\r")
	term.see("│ k │ n │\n├───┼───┤\n│ b │ 1 │\n└───┴───┘")
	feed(event("b", 0) + event("a", 0))
	term.see("│ k │ n │\n├───┼───┤\n│ a │ 1 │\n│ b │ 2 │\n└───┴───┘\n…3 read")
	if screen := term.screen(); strings.Count(screen, "┌") != 1 {
		t.Errorf("an old table was left behind:\n%s", screen)
	}
	for key := 'c'; key <= 'z'; key++ {
		feed(event(string(key), 0))
	}
	term.see("│ a │ 1 │…more rows not shown)")
	term.press(ctrlC)
	term.see("│ z │ 1 │\n└───┴───┘\n(26 rows)\n…stopped\nstsql>$")
	term.enter(`\chart`, "z 1 │█…")
}

func TestInterruptDropsWhatWasTypedBeforeIt(t *testing.T) {
	term, _ := following(t, event("a", 0))
	term.press("SELECT k FROM s EMIT FINAL;\rSELECT 'sent with it';\r")
	term.see("│ a │")
	term.press("SELECT 'typed unseen';\r")
	term.see("2s · ")
	term.press(ctrlC)
	term.atPrompt()
	term.enter("SELECT 'after';", "│ a │\n└───┘\n(1 row)\nstopped\nstsql> SELECT 'after';\n…(1 row)")
}

func TestOtherFormatsPrintTheChanges(t *testing.T) {
	term, feed := following(t, event("a", 0))
	term.press("\\format csv\rSELECT k, COUNT(*) AS n FROM s GROUP BY k EMIT CHANGES;\r")
	term.see("op,k,n\n+,a,1")
	feed(event("a", 0))
	term.see("op,k,n\n+,a,1\n-,a,1\n+,a,2")
	term.press(ctrlC)
	term.atPrompt()
	term.enter(`\chart`, "n by k\na 2 │█…")
}

func TestTheStatusSaysWhyAQueryIsQuiet(t *testing.T) {
	term, feed := following(t, event("a", 1))
	term.press("SELECT window_end, COUNT(*) AS n FROM s GROUP BY TUMBLE(ts, 1 MINUTE) EMIT FINAL;\r")
	term.see("10:02:00…1 read · …watermark 2025-01-01 10:00:59")
	feed(event("a", 5) + event("late", 0) + "{oops\n")
	term.see("FINAL;\n┌…│ 2025-01-01 10:02:00 │ 1 │\n…1 late…1 bad")
	term.press(ctrlC)
	term.see("│ 1 │\n└─────────────────────┴───┘\n(1 row)\nwarning: …late…stopped\nstsql>$")
	if screen := term.screen(); strings.Contains(screen, "rows/s") {
		t.Errorf("the status was left behind:\n%s", screen)
	}
}

func TestAPlainQueryOfAPipeSaysThatItWaitsForTheEnd(t *testing.T) {
	t.Parallel()
	cmd := command(t, nil, "-c", "SELECT k, COUNT(*) FROM stdin GROUP BY k")
	pipe, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	term := onTerminal(t, cmd, 120, 24)
	if _, err := io.WriteString(pipe, event("a", 1)); err != nil {
		t.Fatal(err)
	}
	term.see("The result comes when stdin ends…add EMIT CHANGES")
	pipe.Close()
	term.exits(0)
}

func TestEmitOverAFileSaysHowToFollowIt(t *testing.T) {
	shell(t, files{"d.jsonl": event("a", 1)}).enter("SELECT COUNT(*) FROM 'd.jsonl' EMIT CHANGES;", "(1 row)\nThe files have been read…follow = true).")
}

func TestAScriptShowsItsProgressBesideItsResults(t *testing.T) {
	t.Parallel()
	cmd := command(t, files{"d.csv": "k\n" + strings.Repeat("1\n", 300_000)}, "-c",
		"SELECT 1 AS a; SELECT SUM(a.k + b.k) FROM 'd.csv' a JOIN 'd.csv' b ON a.k = b.k")
	results, err := os.Create(filepath.Join(cmd.Dir, "results"))
	if err != nil {
		t.Fatal(err)
	}
	defer results.Close()
	cmd.Stdout = results
	term := onTerminal(t, cmd, 80, 24)
	term.see("% · …Ctrl-C stops$")
	term.press(ctrlC)
	term.exits(130)
	if got, err := os.ReadFile(results.Name()); err != nil || string(got) != "a\n1\n" || term.screen() != "" {
		t.Errorf("results %q, error %v, screen:\n%s", got, err, term.screen())
	}
}

func TestJobsOutliveInterruptsAndLeavingWarns(t *testing.T) {
	term, feed := following(t, event("a", 0))
	term.enter("CREATE MATERIALIZED VIEW counts AS SELECT k, COUNT(*) AS n FROM s GROUP BY k, TUMBLE(ts, 1 HOUR) EMIT CHANGES;", "\nok")
	term.press("\\watch 0.1\r")
	term.see("in/s…│ counts │ running │…09:59:59")
	feed(event("a", 7))
	term.see("│ counts │ running │…10:06:59")
	term.press(ctrlC)
	term.see("stopped\nstsql>$")
	term.press("\x0c" + ctrlD)
	term.see("warning: leaving stops 1 running job (counts)…stsql>$")
	feed(event("a", 8))
	term.enter("WAIT FOR JOB counts; SELECT * FROM counts;", "│ a │ 3 │…")
	term.enter("\x0cquit", "warning: leaving stops…")
	term.press(ctrlD)
	term.exits(0)
}

func TestHelpAndFiles(t *testing.T) {
	term := shell(t, files{"my files/q.sql": "SELECT 1 AS a; SELECT n FROM 'd.csv';", "my files/d.csv": "n\n2\n"})
	term.enter("help upper", "upper(…")
	term.enter(`\i my files/q.sql`, "│ 1 │…│ 2 │\n└───┘\n(1 row)")
	term.enter(`\watch SELECT * FROM 'my files/d.csv' EMIT FINAL`, "is live already…")
}

func TestTheDemosSuggestionsRun(t *testing.T) {
	t.Parallel()
	outcomes := []string{"│ window_start …│ 20", "paid by shop…█", "│ noodle-bar │", "│ by_city │ running │", "noodle-bar"}
	if len(outcomes) != len(demo.Tour()) {
		t.Fatal("each suggestion needs an outcome")
	}
	for i, outcome := range outcomes {
		term := onTerminal(t, command(t, nil, "demo"), 100, 100)
		term.see("Enter again…stsql>$")
		term.press(fmt.Sprintf("\x0c\\%d\r", i+1))
		lines := strings.Split(demo.Tour()[i].Input, "\n")
		term.see("   ... " + lines[len(lines)-1] + "$")
		term.press("\r")
		term.see(outcome)
		if strings.Contains(term.written(), "error: ") {
			t.Errorf("suggestion %d failed:\n%s", i+1, term.screen())
		}
	}
}

func TestTheDemoRunsScripts(t *testing.T) {
	const query = "SELECT COUNT(*) > 0 AS some FROM orders JOIN deliveries USING (order_id)"
	check(t, []call{
		{name: "from -c", args: []string{"demo", "--format=jsonl", "-c", "SELECT COUNT(*) > 0 AS some FROM payments"}, stdout: `{"some":true}` + "\n"},
		{name: "from a pipe", args: []string{"demo"}, stdin: query, stdout: "some\ntrue\n"},
	})
}

func TestASignalEndsAContinuousScriptWithItsRowsAndWarnings(t *testing.T) {
	for signal, want := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		var stderr strings.Builder
		cmd := command(t, files{"d.jsonl": "{oops\n" + event("a", 0)}, "--format=table", "-c", followed+"SELECT k FROM s EMIT FINAL")
		cmd.Stderr = &stderr
		stdout, err := cmd.StdoutPipe()
		if err := errors.Join(err, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		results := bufio.NewReader(stdout)
		_, err = results.ReadString('a')
		if err := errors.Join(err, cmd.Process.Signal(signal)); err != nil {
			t.Fatal(err)
		}
		rest, _ := io.ReadAll(results)
		if got := status(t, cmd.Wait()); got != want || !strings.HasSuffix(string(rest), "(1 row)\n") || !strings.Contains(stderr.String(), "warning: ") {
			t.Errorf("%v: status %d, the results end with %q, stderr %q", signal, got, rest, &stderr)
		}
	}
}
