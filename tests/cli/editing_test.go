//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

func TestAStatementSpansLinesThatCanStillBeEdited(t *testing.T) {
	term := shell(t, nil)
	term.press("SELECT ';' AS a, -- it's\r1 AS quit\r")
	term.see("stsql> SELECT ';' AS a, -- it's\n   ... 1 AS quit\n   ...$")
	term.enter(";"+up+home+deleteKey+"7", "│ ; │    7 │\n└───┴──────┘\n(1 row)")
	term.press("SELECT 1 +\r" + ctrlC)
	term.see("stsql> SELECT 1 +^C\nstsql>$")
	term.enter("SELEC 1; SELECT 2;", "hint: did you mean SELECT?")
	term.press(deleteKey + "\x00" + "exit\r")
	term.see("stsql> exit")
	term.exits(0)
}

func TestHistoryLastsAndIsSearched(t *testing.T) {
	history := "STSQL_HISTORY=" + filepath.Join(t.TempDir(), "history")
	term := shell(t, nil, history)
	term.press(ctrlR + ctrlC) // on an empty history
	term.enter("SELECT 'first' -- note\rAS a;", "(1 row)")
	term.enter("SET password = 'hunter2';", "")
	term.enter("SELECT 'last';", "(1 row)")
	term.press(ctrlD)
	term.exits(0)

	term = onTerminal(t, command(t, nil), 80, 24, history)
	term.atPrompt()
	term.press(up + up)
	term.see("stsql> SELECT 'first' -- note\n   ... AS a;$")
	term.press(down + down + ctrlR + "hunter")
	term.see("search (no match): hunter$")
	term.press(ctrlC)
	term.atPrompt()
	term.press(ctrlR + "FIR")
	term.see("   ... AS a;\nsearch: FIR$")
	term.enter("", "│ first │…(1 row)")
	term.press(up + up)
	term.see("stsql> SELECT 'last';$")
}

func TestCompletion(t *testing.T) {
	term := shell(t, files{"sales.csv": "amount,amends\n4,5\n"})
	for _, step := range [][2]string{
		{"sel\t", "stsql> select$"},
		{"from 'sa\t", "select from 'sales.csv'$"},
		{";" + home + "\x1bf" + " " + left + "ame\t", "select amends from 'sales.csv';$"},
		{", am\t", "select amends, am from 'sales.csv';\namount  amends$"},
		{"\t", "select amends, amount from 'sales.csv';"},
	} {
		term.press(step[0])
		term.see(step[1])
	}
	term.enter("", "'sales.csv';\n┌…│      5 │      4 │…(1 row)")
}

func TestAPasteIsTextUntilEnter(t *testing.T) {
	term := shell(t, nil)
	term.press(pasteStart + "SELECT\t'a\tb\x03' AS sel\t;\r\nSELECT 2;\r\n" + pasteEnd)
	term.see("stsql> SELECT    'a    b\\x03' AS sel    ;\n   ... SELECT 2;\n   ...$")
	term.enter("", `│ sel      │…│ a\tb\x03 │…│ 2 │…(1 row)`)
	// A terminal may not mark a paste.
	term.enter("SELECT\t3 AS sel\t\r\n;", "│ sel │…│   3 │…(1 row)")
	term.enter(pasteStart+"SELECT SUM(n) FROM (VALUES (0)"+strings.Repeat(",\n\t(1)", 5000)+") v (n);"+pasteEnd, " 5000 │…(1 row)")
}

func TestTheCursorFollowsWideCharacters(t *testing.T) {
	t.Parallel()
	term := onTerminal(t, command(t, nil), 20, 24)
	term.atPrompt()
	term.press("\x0cSELECT '上，海都';" + left + left + left + left + left)
	term.see("stsql> SELECT '上，\n海都';$")
	term.cursorAt(17, 0)
	term.press("x")
	term.see("stsql> SELECT '上x，\n海都';$")
	term.press("\x06")
	term.cursorAt(0, 1)
	term.enter("", "│ 上x，海都   │…(1 row)")
}

func TestTheInputFollowsTheTerminalsWidth(t *testing.T) {
	t.Parallel()
	term := onTerminal(t, command(t, nil), 20, 24)
	term.atPrompt()
	term.press("\x0cSELECT 1234567890")
	term.see("stsql> SELECT 123456\n7890$")
	term.mu.Lock()
	term.emulator.Resize(40, 24)
	term.mu.Unlock()
	if err := pty.Setsize(term.keys, &pty.Winsize{Cols: 40, Rows: 24}); err != nil {
		t.Fatal(err)
	}
	term.see("stsql> SELECT 1234567890$")
}

func TestColour(t *testing.T) {
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for value, want := range map[string]bool{"": true, "1": false} {
		t.Run("NO_COLOR="+value, func(t *testing.T) {
			term := shell(t, nil, "NO_COLOR="+value)
			term.enter("SELECT 1 AS n; \\chart\rSELECT x;", "error: …")
			if got := colour.MatchString(term.written()); got != want {
				t.Errorf("the shell wrote %q", term.written())
			}
		})
	}
}

func TestADumbTerminalGetsNoCodes(t *testing.T) {
	term := shell(t, nil, "TERM=dumb")
	term.press("SELECT\r")
	term.see("   ...$")
	term.press("1;\r")
	term.see("(1 row)\nstsql>$")
	term.press(ctrlD)
	if term.exits(0); strings.Contains(term.written(), "\x1b") {
		t.Errorf("the shell wrote %q", term.written())
	}
}

func TestTheUsersEditor(t *testing.T) {
	term := shell(t, files{"edit.sh": `read -r n; [ "$n" = fail ] && exit 3; sed "s/1/$n/" "$1" >new; cat new >"$1"`}, "EDITOR=echo editing; sh edit.sh")
	term.enter("SELECT 1 AS a;", "(1 row)")
	edit := func(input, answer, outcome string) {
		t.Helper()
		term.press("\x0c" + input + "\r")
		term.see("\\e\nediting$")
		term.press(answer + "\r") // which the editor must get, not the shell
		term.see(outcome)
	}
	edit(`\e`, "41", "SELECT 41 AS a;…│ 41 │…(1 row)\nstsql>$")
	edit(`\e`, "fail", "nothing was run…stsql>$")
	edit("SELECT 1\r\\e", "5", "\nstsql> SELECT 5$")
}

func TestTerminationLeavesTheTerminalAsItWas(t *testing.T) {
	term := shell(t, nil)
	term.press("COPY (SELECT 1) TO 'never.csv';")
	term.see("never.csv';$")
	if err := term.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	term.exits(143)
	if _, err := os.Stat(filepath.Join(term.cmd.Dir, "never.csv")); err == nil || !strings.Contains(term.written(), "\x1b[?2004l") {
		t.Errorf("the input ran, or pastes are still marked: %q", term.written())
	}
}
