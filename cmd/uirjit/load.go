package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/uirjit/uirjit/compiler"
	"github.com/spf13/cobra"
)

// stdinName stands for the file "-" in messages.
const stdinName = "<stdin>"

// openInput opens a file, or standard input for "-", and returns the name to call it in messages.
func openInput(cmd *cobra.Command, path string) (name string, input io.ReadCloser, err error) {
	if path == "-" {
		// A read of standard input cannot be interrupted, but one of a pipe can.
		reader, writer := io.Pipe()
		go func() {
			_, err := io.Copy(writer, cmd.InOrStdin())
			writer.CloseWithError(err)
		}()
		context.AfterFunc(cmd.Context(), func() { reader.Close() })
		return stdinName, reader, nil
	}
	if input, err = os.Open(path); err != nil {
		return "", nil, unreadable(path, err)
	}
	return path, input, nil
}

// readInput is openInput for the whole contents at once.
func readInput(cmd *cobra.Command, path string) (name string, contents []byte, err error) {
	name, input, err := openInput(cmd, path)
	if err != nil {
		return "", nil, err
	}
	defer input.Close()
	contents, err = io.ReadAll(io.LimitReader(input, compiler.MaxSourceBytes+1))
	if len(contents) > compiler.MaxSourceBytes {
		err = fmt.Errorf("it is past the source size limit of %d bytes", compiler.MaxSourceBytes)
	}
	if err != nil {
		return "", nil, unreadable(name, err)
	}
	return name, contents, nil
}

func unreadable(name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("invalid: %s: %w", name, err)
}

// readTemplate is readInput for a program whose sizes are still to be filled in.
func readTemplate(cmd *cobra.Command, path string) (name string, template *compiler.Template, err error) {
	name, text, err := readInput(cmd, path)
	if err != nil {
		return "", nil, err
	}
	template, err = compiler.ParseTemplate(name, text)
	return name, template, err
}

// readProgram is readInput for a program. It fills in a template, at the sizes that the command line asks for.
func readProgram(cmd *cobra.Command, path string) (name string, source []byte, err error) {
	name, template, err := readTemplate(cmd, path)
	if err != nil {
		return "", nil, err
	}
	source, err = template.Fill(sizes(cmd))
	return name, source, err
}

// loadProgram loads the program in a file, or in standard input for "-", in the edition that the command line asks for.
func loadProgram(cmd *cobra.Command, path string) (*compiler.Program, error) {
	name, source, err := readProgram(cmd, path)
	if err != nil {
		return nil, err
	}
	return parseProgram(cmd, name, source)
}

// parseProgram is loadProgram for the source that readProgram gives.
func parseProgram(cmd *cobra.Command, name string, source []byte) (*compiler.Program, error) {
	program, err := parseOptions(cmd).Parse(cmd.Context(), name, source)
	if err != nil {
		return nil, err
	}
	for _, warning := range program.Warnings(cmd.Context()) {
		warn(cmd, warning)
	}
	return program, nil
}
