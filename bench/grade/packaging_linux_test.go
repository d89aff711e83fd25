package grade

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var allLanguages = flag.Bool("all-languages", false, "also grade compilers in Go and Rust, which take long to build")

// An upload is contents by file name. No file of it has a run bit.
type upload map[string]string

func (u upload) zip() string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(u)) {
		entry, _ := w.Create(name)
		entry.Write([]byte(u[name]))
	}
	w.Close()
	return packed.String()
}

func (u upload) tarGz() string {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressed)
	for name, contents := range u {
		w.WriteHeader(&tar.Header{Name: name, Size: int64(len(contents)), Mode: 0o644})
		w.Write([]byte(contents))
	}
	w.Close()
	compressed.Close()
	return packed.String()
}

// send writes the files into the course, and lists what a shell makes of class/*.
func (c course) send(u upload) (paths []string) {
	for name, contents := range u {
		writeFile(c.T, contents, c.root, "sent", name)
		if err := os.Chmod(filepath.Join(c.root, "sent", name), 0o644); err != nil {
			c.Fatal(err)
		}
		top, _, _ := strings.Cut(name, "/")
		paths = append(paths, filepath.Join("sent", top))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (c course) needs(programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			c.Skip(err)
		}
	}
}

// The same compiler in each language. It knows the tests "holds" and "double".
const (
	doubling = "void kernel(float *x, float *y) { y[0] = 2 * x[0], y[1] = 2 * x[1]; }"
	inShell  = "#!/bin/sh\nif [ \"$1\" = render ]; then\n echo '" + doubling + "'\nfi\n"
	inPython = "import sys\nif sys.argv[1] == 'render':\n    print('" + doubling + "')\n"
	inNode   = "if (process.argv[2] == 'render') console.log('" + doubling + "')\n"
	inC      = "#include <stdio.h>\nint main(int n, char **words) { if (words[1][1] == 'e') puts(\"" + doubling + "\"); }\n"
	inGo     = "package main\nimport (\"fmt\"; \"os\")\nfunc main() { if os.Args[1] == \"render\" { fmt.Println(\"" + doubling + "\") } }\n"
	inRust   = "fn main() { if std::env::args().nth(1).unwrap() == \"render\" { println!(\"{}\", \"" + doubling + "\") } }\n"
)

func TestEveryPackagingGetsTheSameScore(t *testing.T) {
	c := newCourse(t)
	c.needs("python3", "make")
	fromWindows := func(script string) string { return "\ufeff" + strings.ReplaceAll(script, "\n", "\r\n") }
	plain := upload{"compile": inShell}
	class := upload{
		"no-run-bit/compile":   inShell,
		"wrapped/hw 6/compile": inShell, "wrapped/report.pdf": "",
		"windows/compile":    fromWindows(inShell),
		"env-python/compile": "#!/usr/bin/env python\n" + inPython,
		"own-python/compile": "#!/opt/homebrew/bin/python3.99 -u\n" + inPython,
		"built/build":        fromWindows("#!/bin/sh\ncp source compile\n"), "built/source": inShell,
		"compile-py/compile.py": fromWindows(inPython),
		"main-py/main.py":       "import cc", "main-py/cc.py": inPython,
		"make/Makefile": fromWindows("mycc: main.c\n\t$(CC) -o $@ main.c\n"), "make/main.c": inC,
		"lone.py":         inPython,
		"mac.zip":         upload{"hw/compile": inShell, "hw/.DS_Store": "", "__MACOSX/hw/._compile": ""}.zip(),
		"backslashes.ZIP": upload{"caf\x82\\compile": inShell}.zip(),
		"nested.zip":      upload{"hw.tgz": plain.tarGz(), "README.md": ""}.zip(),
		"tar.tar.gz":      upload{"./hw/compile": inShell}.tarGz(),
		"canvas.zip": upload{
			"studenta_1_9001_hw-1.zip": plain.zip(), "studentb_LATE_2_9002_main-2.py": "import cc", "studentb_LATE_2_9003_cc-1.py": inPython,
			"studentc_3_9004_hw.zip": plain.zip()[:50], "studentd_4_9005_hw.rar": "Rar!", "studente_5_9006_double-1.c": doubling,
		}.zip(),
		"moodle.zip": upload{"Student F_6_assignsubmission_file_/hw.zip": plain.zip(), "Student G_7_assignsubmission_file_/../compile": inShell}.zip(),
		"gradescope.zip": upload{
			"assignment_1_export/submission_8/compile":    inShell,
			"assignment_1_export/submission_metadata.yml": "submission_8:\n  :submitters:\n  - :email: h@example.edu\n",
		}.zip(),
		"hw-submissions/hw-student-i/compile": inShell, "hw-submissions/hw-student-i/.git/HEAD": "",
		"__MACOSX/._mac.zip": "", ".DS_Store": "", "roster.csv": "",
	}
	working := []string{
		"no-run-bit", "wrapped", "windows", "env-python", "own-python", "built", "compile-py", "main-py", "make", "lone.py", "mac",
		"backslashes", "nested", "tar", "studenta_1", "studentb_2", "Student F_6", "h@example.edu", "hw-student-i",
	}
	add := func(name, program string, u upload) {
		if _, err := exec.LookPath(program); err == nil || *allLanguages {
			class[name+".zip"], working = u.zip(), append(working, name)
		}
	}
	add("node", "node", upload{"package.json": fromWindows(`{"bin": {"mycc": "src/cli.js"}}`), "src/cli.js": inNode})
	if *allLanguages {
		add("npm", "npm", upload{"package.json": `{"main": "dist/cc.js", "scripts": {"build": "cp -r src dist"}}`, "src/cc.js": inNode})
		add("go", "go", upload{"go.mod": "module mycc\ngo 1.21\n", "main.go": inGo, "Makefile": "test:\n\tgo test\n"})
		add("go-cmd", "go", upload{"hw/go.mod": "module mycc\ngo 1.21\n", "hw/cmd/mycc/main.go": inGo})
		add("rust", "cargo", upload{"Cargo.toml": "[package]\nname = \"mycc\"\nversion = \"0.1.0\"\n", "src/main.rs": inRust})
	}
	c.grade("holds|double", Options{}, c.send(class)...)
	for _, name := range working {
		c.expect(name, 2)
	}
	c.expect("studentc_3", 0, "the archive is damaged")
	c.expect("studentd_4", 0, "send a zip")
	c.expect("studente_5", 1, "ready kernels cannot answer")
	c.expect("Student G_7", 0, "leads outside")
	if records, _ := filepath.Glob(filepath.Join(c.out, "*", recordFile)); len(records) != len(working)+4 {
		t.Errorf("got the records %q, want %d", records, len(working)+4)
	}
}

// One build tries to change every file of its cache. The next must find the standard library compiled, and sound.
func TestGoBuildsShareTheStandardLibraryAndCannotChangeIt(t *testing.T) {
	if !*allLanguages {
		t.Skip("make test-languages runs this")
	}
	c := newCourse(t)
	c.send(upload{
		"first/main.go": inGo, "first/build": "#!/bin/sh\ngo build -o compile main.go\nfor f in \"$GOCACHE\"/*/*; do echo x >\"$f\"; done; true",
		"second/main.go": inGo, "second/build": "#!/bin/sh\ntest \"$(go build -v -o compile main.go 2>&1)\" = command-line-arguments",
	})
	for _, name := range []string{"first", "second"} {
		c.grade("holds|double", Options{}, "sent/"+name)
		c.expect(name, 2)
	}
}
