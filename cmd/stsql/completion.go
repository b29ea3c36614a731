package main

import (
	"strings"

	"github.com/spf13/cobra"

	"stsql/internal/engine"
	"stsql/internal/format/output"
)

// addCompletions tells the scripts of `stsql completion` what the arguments of a command and its subcommands are.
func addCompletions(cmd *cobra.Command) {
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	if strings.Contains(cmd.Use, "FILE.sql") || strings.Contains(cmd.Use, "PATH") {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			// A shell takes the names of subcommands and the suffixes of files only one at a time.
			if cmd.HasSubCommands() && len(args) == 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return []string{"sql"}, cobra.ShellCompDirectiveFilterFileExt
		}
	}
	// These fail only for a command that lacks the flag.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(output.Names(), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("set", completeSetting)
	_ = cmd.MarkFlagDirname("data")
	_ = cmd.MarkFlagDirname("from-data")
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

func completeSetting(*cobra.Command, []string, string) (starts []string, _ cobra.ShellCompDirective) {
	for _, name := range engine.SettingNames() {
		starts = append(starts, name+"=")
	}
	return starts, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}
