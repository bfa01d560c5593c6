// Package cli is bbdump's command line: one file for each command, and what
// they share.
package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/osmem"
)

// The exit codes.
const (
	exitOK = iota
	exitNotFound
	exitUsage
	exitDamage
	exitFailure
)

// An exitError is an error that knows its exit code.
type exitError struct {
	code int
	error
}

func usagef(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

func damagedf(format string, args ...any) error {
	return exitError{exitDamage, fmt.Errorf(format, args...)}
}

// An app is one run of the tool.
type app struct {
	stdin    io.Reader
	out      *bufio.Writer // keeps its first error, so that printing need not check
	stderr   io.Writer
	terminal bool // out is one
	toFile   bool // out is a regular file
	meter    *show.Meter
	started  bool // the command line was accepted

	// The flags that several commands have.
	mapName     *string
	json, force bool
}

// Run runs a command line, and returns the exit code.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, out: bufio.NewWriterSize(stdout, 64<<10), stderr: stderr, terminal: isTerminal(stdout), toFile: isFile(stdout)}
	if isTerminal(stderr) {
		a.meter = show.NewMeter(stderr, 300*time.Millisecond)
	}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetOut(a.out)
	root.SetErr(stderr)
	command, err := execute(root)
	a.meter.End()
	if flushErr := a.out.Flush(); flushErr != nil {
		err = flushErr
	}
	if err == nil || closedPipe(err) {
		return exitOK
	}
	a.warn("%s", show.Problem(err))
	if !a.started {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return exitUsage
	}
	return a.classify(err)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "bbdump",
		Short: "See inside a bbtree file, check it, and rescue it",
		Long: `Bbdump shows what is inside a bbtree file, checks it, and rescues it.
It never changes its input.

Exit codes: 0 success, 1 key not found, 2 wrong usage, 3 damage, 4 other failure.`,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
			a.started = err == nil
			return err
		},
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		root.Version = info.Main.Version
	}
	add := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	add("Look inside:", a.infoCommand(), a.statsCommand(), a.treeCommand(), a.pageCommand(), a.checkCommand(), a.reportCommand())
	add("Read entries:", a.getCommand(), a.scanCommand())
	add("Write a new file:", a.loadCommand(), a.compactCommand(), a.salvageCommand(), a.packCommand(), a.unpackCommand())
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if rest, ok := strings.CutPrefix(err.Error(), "unknown shorthand flag: '"); ok && '0' <= rest[0] && rest[0] <= '9' {
			return fmt.Errorf("%w; put -- before a negative key", err)
		}
		return err
	})
	return root
}

// execute turns the panics by which readers report a bad file into errors.
func execute(root *cobra.Command) (command *cobra.Command, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error:
			command, err = root, cause
		default:
			command, err = root, fmt.Errorf("internal error: %v", cause)
		}
	}()
	defer osmem.CatchFault(debug.SetPanicOnFault(true), &err)
	return root.ExecuteC()
}

// classify returns an error's exit code, and says what to do about it.
func (a *app) classify(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	switch {
	case errors.Is(err, fault.ErrLocked):
		a.warn("a writer has it open; close that, or have it save a copy with Snapshot().WriteTo and look at the copy")
	case errors.Is(err, fault.ErrCorrupt), errors.Is(err, fault.ErrDecode):
		return exitDamage
	}
	return exitFailure
}

// warn writes a message to standard error, after all output so far.
func (a *app) warn(format string, args ...any) {
	a.meter.End()
	_ = a.out.Flush() // Run reports a failure
	for line := range strings.Lines(strings.TrimSpace(fmt.Sprintf(format, args...))) {
		if line = strings.TrimSuffix(line, "\n"); line != "" {
			fmt.Fprintln(a.stderr, "bbdump:", show.Safe(strings.ReplaceAll(line, "\t", "  ")))
		}
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func isFile(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

func closedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // on Windows
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}
