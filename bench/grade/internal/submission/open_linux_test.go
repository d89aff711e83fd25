package submission

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/bench/grade/internal/suite"
	"github.com/uirjit/uirjit/native/sandbox"
)

const (
	kernel = "void kernel(void) {}"
	shell  = "#!/bin/sh\n[ \"$1\" = render ] && [ -f \"$2\" ] && echo '" + kernel + "'\n"
	python = "import sys\nassert sys.argv[1] == 'render' and len(sys.argv) == 3\nprint('" + kernel + "')\n"
)

func needs(t *testing.T, programs ...string) {
	t.Helper()
	if missing := sandbox.Probe().Missing(); len(missing) > 0 {
		t.Skip("this system lacks ", missing)
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
}

// render gives what a submission prints for the test "dot", or else how it fails.
func render(t *testing.T, path string, policy Policy) string {
	t.Helper()
	policy.Confined, policy.BuildTime = true, time.Minute
	c, err := OpenAny(t.Context(), path, policy)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	result, err := c.Output(t.Context(), Render, Request{Test: "dot", Files: suite.Handout{suite.NeutralName: nil}, Time: time.Minute})
	if failure, ok := errors.AsType[*Failure](err); ok && failure.NeverStarted {
		return "never started: " + failure.Cause + "\n" + failure.Detail
	} else if ok {
		return "failed: " + failure.Cause + "\n" + failure.Detail
	} else if err != nil {
		t.Fatal(err)
	}
	return string(result.Stdout)
}

func TestWhatIsRunAndWhyNot(t *testing.T) {
	needs(t, "python3", "make")
	const never = "never started: "
	for name, c := range map[string]struct {
		files files
		form  Form
		want  string // the start of what render gives
	}{
		"the course's run":        {files{"hw/src/cc.py": python, "hw/main.py": "1/0", "hw/Makefile": "a:;false"}, Form{Run: "python3 src/cc.py"}, kernel},
		"a module":                {files{"cc/__main__.py": python}, Form{Run: "python -m cc"}, kernel},
		"a run for a shell":       {files{"a b/$(x)/cc": shell}, Form{Run: "A=1 ./cc"}, kernel},
		"a run after make":        {files{"Makefile": "cc:;cp a cc", "a": shell}, Form{Run: "./cc"}, kernel},
		"the course's build":      {files{"hw/src/Makefile": "a:;cp a ../compile", "hw/src/a": shell}, Form{Build: "make -C src"}, kernel},
		"a script before make":    {files{"compile": "#!/bin/sh\nexec ./cc \"$@\"", "Makefile": "cc:;cp a cc", "a": shell}, Form{}, kernel},
		"a script beside make":    {files{"compile": shell, "Makefile": "a:;rm compile"}, Form{}, kernel},
		"already built":           {files{"compile*": shell, "build": "#!/bin/sh\nfalse"}, Form{}, kernel},
		"built on a Mac":          {files{"compile": "\xcf\xfa\xed\xfe\x00", "Makefile": "compile:;cp a compile", "a": shell}, Form{}, kernel},
		"shortcuts in make":       {files{"main.py": python, "Makefile": "test:;false"}, Form{}, kernel},
		"mixed line ends":         {files{"compile": "#!/bin/sh\nif true; then\r\n" + shell + "fi\r\n"}, Form{}, kernel},
		"CR alone":                {files{"compile": strings.ReplaceAll(shell, "\n", "\r")}, Form{}, kernel},
		"no #! line":              {files{"compile": python}, Form{}, kernel},
		"a stale kernel":          {files{"main.py": python, "dot.c": "int kernel(stale);"}, Form{}, kernel},
		"kernels and make":        {files{"dot.c": kernel, "Makefile": "a:;echo >dot.c; false"}, Form{}, kernel},
		"kernels and a script":    {files{"dot.c": kernel, "main.py": "print('1 ms')"}, Form{}, kernel},
		"kernels and two tools":   {files{"dot.c": kernel, "a/main.py": "", "b/main.py": ""}, Form{}, kernel},
		"kernels further down":    {files{"hw/kernels/dot.c": kernel, "hw/notes/a.uir": ""}, Form{}, kernel},
		"kernels from a build":    {files{"build": "#!/bin/sh\nsed s/stale/void/ src/dot.c >dot.c", "src/dot.c": "void kernel(stale) {}"}, Form{}, kernel},
		"kernels from make":       {files{"Makefile": "a:;cp a dot.c", "a": kernel}, Form{}, kernel},
		"an archive among others": {files{"hw.zip": files{"main.py": python}.zip(), "a.uir": ""}, Form{}, kernel},

		"empty":          {files{"report.pdf": ""}, Form{}, never + "the submission has nothing to run"},
		"C alone":        {files{"dot.c": `int main() { puts("void kernel()"); }`}, Form{}, never + "the submission has nothing to run"},
		"a bad manifest": {files{"package.json": "{,}"}, Form{}, never + "the submission's package.json is not valid"},
		"two scripts":    {files{"main.py": python, "compile.py": python}, Form{}, never + "the submission has compile.py and main.py"},
		"make or not":    {files{"main.py": python, "Makefile": "", "a.cpp": ""}, Form{}, never + "the submission has main.py and Makefile"},
		"two versions":   {files{"v1/main.py": python, "v2/hw/main.py": python}, Form{}, never + "the submission has a compiler in each of several"},
		"two programs":   {files{"Makefile": "x:;cp a b; cp a c", "a": shell}, Form{}, never + "the build made several programs"},
		"no build":       {files{"Makefile": "a:;false"}, Form{}, never + "the build exited with status 2"},
		"not the form":   {files{"cc.py": python}, Form{Run: "python3 main.py"}, never + "the submission lacks a file"},
		"only a Mac's":   {files{"compile": "\xcf\xfa\xed\xfe\x00"}, Form{}, never + "the compiler was built for macOS"},
		"interpreter":    {files{"compile": "#!/no/such-language\n"}, Form{}, never + "the compiler could not be started"},
		"program":        {files{"compile": "#!/usr/bin/env such-language\n"}, Form{}, never + "the compiler needs a program"},
		"module":         {files{"main.py": "import no_such_module"}, Form{}, never + "the compiler imports a Python module that is missing; --allow-read"},
		"syntax":         {files{"main.py": "import a", "a.py": "def f(:"}, Form{}, never + "the compiler's source has a syntax error"},
		"shell syntax":   {files{"compile": "#!/bin/sh\nif then"}, Form{}, never + "the compiler's source has a syntax error"},
		"its own error":  {files{"main.py": "raise SyntaxError('no such op')"}, Form{}, "failed: the compiler's render exited with status 1"},
		"a late import":  {files{"main.py": "def f():\n import no_such_module\nf()"}, Form{}, "failed: "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := render(t, c.files.write(t), Policy{Form: c.form}); !strings.HasPrefix(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestNodeFailsToLoadOrFailsByItself(t *testing.T) {
	needs(t, "node")
	for source, want := range map[string]string{
		"require('no-such-module')": "never started: the compiler needs a Node module",
		"let = = 3":                 "never started: the compiler's source has a syntax error",
		"JSON.parse('{')":           "failed: ",
	} {
		if got := render(t, files{"main.js": source}.write(t), Policy{}); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestMendingFollowsNoLinkOut(t *testing.T) {
	needs(t)
	const script = "#!/bin/sh\r\n"
	outside, dir := filepath.Join(files{"a": script}.write(t), "a"), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(dir, "compile")); err != nil {
		t.Fatal(err)
	}
	got := render(t, dir, Policy{})
	contents, _ := os.ReadFile(outside)
	if info, _ := os.Stat(outside); string(contents) != script || isExecutable(info) || !strings.HasPrefix(got, "never started") {
		t.Errorf("got %q, and the file is %v %q", got, info.Mode(), contents)
	}
}

func TestClassmatesAndTheDownloadStayHidden(t *testing.T) {
	needs(t)
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	reader := "#!/bin/sh\nfor f in " + dir + "/all.zip \"$CLASSMATE\" \"$COPY\" " + dir + "/open; do cat \"$f\"; done"
	for name, contents := range (files{"all.zip": files{"a_1_9001_compile": reader, "b_2_9002_compile": shell}.zip(), "open": "allowed"}) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	class := collectAt(t, dir, "all.zip").Submissions
	var opened [2]*Compiler
	for i, s := range class {
		var err error
		if opened[i], err = s.Open(t.Context(), Policy{Confined: true, AllowRead: []string{dir}}); err != nil {
			t.Fatal(err)
		}
		defer opened[i].Close()
	}
	opened[0].command.Env = append(opened[0].command.Env, "CLASSMATE="+class[1].Real+"/compile", "COPY="+opened[1].copy+"/compile")
	answer, err := opened[0].Ask(t.Context(), Render, Request{Files: suite.Handout{suite.NeutralName: nil}})
	if err != nil || string(answer.Stdout) != "allowed" || strings.Count(string(answer.Stderr), "Permission denied") != 3 {
		t.Errorf("got %+v, %v", answer.Result, err)
	}
}

func TestAnAllowedVirtualEnvironmentIsUsed(t *testing.T) {
	needs(t, "python3")
	venv := t.TempDir()
	if err := exec.Command("python3", "-m", "venv", "--without-pip", venv).Run(); err != nil {
		t.Skip(err)
	}
	packages, _ := filepath.Glob(venv + "/lib/python*/site-packages")
	if err := os.WriteFile(packages[0]+"/course.py", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := render(t, files{"main.py": "import course\n" + python}.write(t), Policy{AllowRead: []string{venv}}); got != kernel+"\n" {
		t.Errorf("got %q", got)
	}
}
