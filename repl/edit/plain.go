package edit

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/chzyer/readline"
)

// Plain reads input where the terminal cannot be drawn on, and leaves the editing of a line to it.
type Plain struct {
	in       io.Closer
	lines    *bufio.Reader
	prompts  io.Writer
	language Language
}

// NewPlain returns a reader of in.
func NewPlain(in io.Reader, prompts io.Writer, language Language) *Plain {
	cancelable := readline.NewCancelableStdin(in)
	return &Plain{in: cancelable, lines: bufio.NewReader(cancelable), prompts: prompts, language: language}
}

// Read returns an input that starts with draft.
func (p *Plain) Read(draft string) (string, error) {
	input, prompt := draft, FirstPrompt+draft
	for {
		fmt.Fprint(p.prompts, prompt)
		line, err := p.lines.ReadString('\n')
		if err != nil {
			fmt.Fprint(p.prompts, "\n")
			return "", err
		}
		if input += strings.TrimRight(line, "\r\n"); p.language.Ready(input) {
			return input, nil
		}
		input, prompt = input+"\n", MorePrompt
	}
}

// Remember does nothing, since nothing can be recalled.
func (*Plain) Remember(string) {}

// Discard does nothing, since the terminal itself drops its input at Ctrl-C.
func (*Plain) Discard(int) {}

// Stop ends the input for good. Any goroutine may call it.
func (p *Plain) Stop() { p.in.Close() }

// Close is Stop.
func (p *Plain) Close() error { return p.in.Close() }
