package gateway

import "testing"

func TestCause(t *testing.T) {
	const stack = "\n\tat a.B.c(B.java:1)\n\t... 3 more"
	for trace, want := range map[string]string{
		"no\n  trace":                            "no trace",
		"java.lang.NullPointerException" + stack: "NullPointerException",
		"<Exception on server side:\na.E: Failed to fetchResults." + stack + "\nCaused by: a.F: Cannot make a sink.\n\n'password'='x'" + stack +
			"\nCaused by: a.G: a.H: No\ndriver" + stack: "Cannot make a sink: No driver",
	} {
		if got := Cause(trace); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
