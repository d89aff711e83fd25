package submission

import (
	"bytes"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/archive"
	"github.com/uirjit/uirjit/compiler"
)

// interpreters run the scripts that have no #! line, by their extension.
var interpreters = map[string]string{
	".py": "python3", ".js": "node", ".mjs": "node", ".cjs": "node", ".sh": "sh", ".rb": "ruby", ".pl": "perl",
}

const (
	elfMagic   = "\x7fELF"
	headLength = 256 // as much of a #! line as Linux reads
)

// readStart gives up to limit bytes of a regular file, or nothing.
func readStart(root *os.Root, name string, limit int64) []byte {
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := root.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	contents, _ := io.ReadAll(io.LimitReader(file, limit))
	return contents
}

// readText gives a source file as UTF-8 with no BOM.
func (w *workspace) readText(name string) []byte {
	decoded, _ := compiler.DecodeText(readStart(w.root, name, maxOutput))
	return decoded
}

func startsAsProgram(path string) bool {
	head := make([]byte, len(elfMagic))
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = io.ReadFull(file, head)
	}
	return string(head) == elfMagic || bytes.HasPrefix(head, []byte("#!"))
}

// isForeign tells the executables of macOS and Windows.
func isForeign(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xcf\xfa\xed\xfe")) || bytes.HasPrefix(head, []byte("\xca\xfe\xba\xbe")) ||
		bytes.HasPrefix(head, []byte("MZ")) && bytes.IndexByte(head, 0) >= 0
}

var (
	shebang     = regexp.MustCompile(`^#![ \t]*(\S+/env[ \t]+)?([^\s-]\S*)([^\n]*)`)
	anyPython3  = regexp.MustCompile(`^python(3[\d.]*)?(\.exe)?$`)
	pythonStart = regexp.MustCompile(`(?m)^(import \w|from [\w.]+ import |def \w+\()`)
)

// mend undoes what Windows and archives do to a program: it gets its run bit back, and if it is a script, plain line
// ends, no BOM, and an interpreter that is here. With mustRun, a script that has no #! line gets one.
func (w *workspace) mend(name string, mustRun bool) error {
	head := readStart(w.root, name, headLength)
	if bytes.HasPrefix(head, []byte(elfMagic)) {
		return w.root.Chmod(name, 0o700)
	}
	unmarked := bytes.TrimLeft(bytes.ReplaceAll(head, []byte{0}, nil), "\ufeff\xff\xfe \t\r\n")
	isScript := bytes.HasPrefix(unmarked, []byte("#!")) && path.Ext(name) != ".rs" // where #! starts an attribute
	if len(head) == 0 || !isScript && !mustRun && path.Ext(name) != ".sh" && !slices.Contains(makefiles, path.Base(name)) {
		return nil
	}
	info, err := w.root.Stat(name)
	if err != nil {
		return err
	}
	original := readStart(w.root, name, maxOutput)
	script := original
	if !bytes.HasPrefix(original, []byte("#!")) { // if it does, it may end in a payload that is no text
		if script = w.readText(name); script == nil || bytes.IndexByte(script, 0) >= 0 {
			return nil
		}
	}
	if !bytes.Contains(script, []byte("\n")) {
		script = bytes.ReplaceAll(script, []byte("\r"), []byte("\n"))
	} else if bytes.IndexByte(script, 0) < 0 {
		script = bytes.ReplaceAll(script, []byte("\r\n"), []byte("\n"))
	}
	switch interpreter := interpreters[path.Ext(name)]; {
	case isScript:
		script = w.repoint(bytes.TrimLeft(script, " \t\r\n"))
	case !mustRun:
	case interpreter != "":
		script = append([]byte("#!/usr/bin/env "+interpreter+"\n"), script...)
	case pythonStart.Match(script):
		script = append([]byte("#!/usr/bin/env python3\n"), script...)
	default: // as a shell runs it
		script = append([]byte("#!/bin/sh\n"), script...)
	}
	if !bytes.Equal(script, original) && info.Size() <= maxOutput {
		if err := archive.WriteFile(w.root, name, bytes.NewReader(script), info.Mode(), info.ModTime()); err != nil {
			return err
		}
	}
	return w.root.Chmod(name, 0o700)
}

// repoint replaces an interpreter that only the student's machine has by the one of that name here.
func (w *workspace) repoint(script []byte) []byte {
	line := shebang.FindSubmatch(script)
	if line == nil {
		return script
	}
	env, interpreter, options := strings.TrimSpace(string(line[1])), string(line[2]), strings.TrimSpace(string(line[3]))
	name := path.Base(strings.ReplaceAll(interpreter, `\`, "/"))
	if anyPython3.MatchString(name) {
		name = "python3"
	}
	w.use(name)
	isOwn := env == "" && !path.IsAbs(interpreter) && w.has(interpreter)
	if isOwn || w.tools.Has(interpreter) && (env == "" || w.tools.Has(env) && options == "") || !w.tools.Has(name) {
		return script
	} else if options != "" {
		name = "-S " + name + " " + options
	}
	return append([]byte("#!/usr/bin/env "+name), script[len(line[0]):]...)
}
