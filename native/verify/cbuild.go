package verify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/uirjit/uirjit/native/internal/jail"
	"github.com/uirjit/uirjit/native/internal/objfile"
	"github.com/uirjit/uirjit/native/internal/toolchain"
	"github.com/uirjit/uirjit/native/internal/worker"
	"github.com/uirjit/uirjit/native/sandbox"
)

// The files of a build folder.
const (
	sourceFile       = "kernel.c"
	preprocessedFile = "kernel.i"
	exportsFile      = "exports.map"
	heapFile         = "heap.c"
)

const (
	compilerMessageBytes = 1 << 20
	compilerFileBytes    = 256 << 20
	shownMessageBytes    = 4000
)

// A builder compiles one untrusted source in several ways.
type builder struct {
	cc      *toolchain.Compiler
	dir     string
	name    string // what messages call the source
	flags   []string
	linker  linker
	prunes  bool // what kernel cannot reach
	hide    []string
	trusted bool
}

// A refusal is the C compiler's failure on a source.
type refusal struct{ text string }

func (r *refusal) Error() string { return r.text }

func newBuilder(cc *toolchain.Compiler, source []byte, options COptions) (*builder, error) {
	return hostLinker().newBuilder(cc, source, options)
}

func (l linker) newBuilder(cc *toolchain.Compiler, source []byte, options COptions) (*builder, error) {
	dir, err := os.MkdirTemp("", "uirjit-build-")
	if err == nil {
		if err = cmp.Or(
			os.WriteFile(filepath.Join(dir, sourceFile), source, 0o600),
			os.WriteFile(filepath.Join(dir, exportsFile), []byte(l.exports), 0o600),
		); err != nil {
			os.RemoveAll(dir)
		}
	}
	if err != nil {
		return nil, toolchain.Errorf("%w (TMPDIR names the folder for temporary files)", err)
	}
	b := &builder{
		cc: cc, dir: dir, name: options.Name, flags: toolchain.BaselineFlags(), linker: l,
		hide: options.Hide, trusted: options.InProcess || !jail.Confines,
	}
	if options.NoRules {
		// A main may read a clock, and call what no worker has. The linker drops it, with all else that kernel cannot reach.
		if !slices.ContainsFunc(options.Flags, func(flag string) bool { return strings.HasPrefix(flag, "-std=gnu") }) {
			b.flags = append(b.flags, "-D_POSIX_C_SOURCE=200809L")
		}
		b.prunes = true
	}
	for _, flag := range options.Flags {
		if flag == "-fopenmp" || strings.HasPrefix(flag, "-fopenmp=") { // a worker cannot load its runtime
			flag = "-fopenmp-simd"
		}
		b.flags = append(b.flags, flag)
	}
	return b, nil
}

func (b *builder) write(name string, contents []byte) error {
	if err := os.WriteFile(filepath.Join(b.dir, name), contents, 0o600); err != nil {
		return toolchain.Errorf("%w", err)
	}
	return nil
}

func (b *builder) close() { os.RemoveAll(b.dir) }

// knownGood is C that every working compiler builds.
const knownGood = "#include <math.h>\n#include <stdint.h>\n#include <string.h>\nvoid kernel(void) {}\n"

// blame returns a fault of the environment in place of a refusal, if the compiler fares no better on good C.
func (b *builder) blame(ctx context.Context, err error) error {
	if !errors.As(err, new(*refusal)) {
		return err
	}
	control, controlErr := newBuilder(b.cc, []byte(knownGood), COptions{Name: "known-good.c", Hide: b.hide, InProcess: b.trusted})
	if controlErr != nil {
		return controlErr
	}
	defer control.close()
	_, _, controlErr = control.link(ctx, defaultHeaders().Time, sourceFile, "control.so")
	if refused, ok := errors.AsType[*refusal](controlErr); ok {
		return toolchain.Errorf("%s cannot build even a known-good kernel as other people's are built, so no kernel is at fault: %s", b.cc, refused.text)
	}
	return cmp.Or(controlErr, err)
}

// compile returns the file that the C compiler makes of input, and its warnings. The error may be a *refusal.
func (b *builder) compile(ctx context.Context, limit time.Duration, input, output string, flags ...string) ([]byte, string, error) {
	result, err := sandbox.Run(ctx, sandbox.Command{
		Args: b.cc.Argv(slices.Concat([]string{input, "-o", output}, b.flags, flags)...),
		Dir:  b.dir, Env: []string{"LC_ALL=C"},
		Read: installation(b.cc), Write: []string{b.dir}, Hide: b.hide, Bare: true, Trusted: b.trusted,
		Limits: sandbox.Limits{Time: limit, Memory: 2 << 30, Output: compilerMessageBytes, FileSize: compilerFileBytes},
	})
	if err != nil {
		return nil, "", err
	}
	messages := strings.TrimSpace(strings.ReplaceAll(string(result.Stderr), sourceFile+":", b.name+":"))
	switch {
	case result.Ending == sandbox.NotStarted, !result.OK() && isOutOfSpace(messages):
		return nil, "", toolchain.Errorf("the C compiler %s %v in %s\n%s", b.cc, result, b.dir, messages)
	case !result.OK():
		if len(messages) > shownMessageBytes {
			messages = strings.ToValidUTF8(messages[:shownMessageBytes], "") + "\n..."
		}
		if result.Denial() != "" {
			messages += "\n(the C compiler is confined: a kernel is one file, and may include only the system's headers)"
		}
		return nil, "", &refusal{strings.TrimSpace(fmt.Sprintf("the C compiler %v\n%s", result, messages))}
	}
	contents, err := os.ReadFile(filepath.Join(b.dir, output))
	if err != nil {
		return nil, "", &refusal{"the C compiler wrote nothing; check its flags"}
	}
	return contents, messages, nil
}

// isOutOfSpace asks the disk as well, since a source can make the compiler say anything.
func isOutOfSpace(messages string) bool {
	if !strings.Contains(messages, "No space left on device") {
		return false
	}
	probe, err := os.CreateTemp("", "uirjit-probe-")
	if err != nil {
		return true
	}
	defer os.Remove(probe.Name())
	_, err = probe.Write(make([]byte, 1<<20))
	return errors.Join(err, probe.Close()) != nil
}

// installation lists the parts of a compiler, which may live outside the system's folders.
func installation(cc *toolchain.Compiler) []string {
	paths := []string{cc.Path}
	for _, word := range cc.Args {
		if filepath.IsAbs(word) { // as in CC="ccache /somewhere/gcc"
			paths = append(paths, word)
		}
	}
	for _, program := range paths {
		real, _ := filepath.EvalSymlinks(program)
		if bin := filepath.Dir(real); filepath.Base(bin) == "bin" {
			for _, pattern := range []string{"bin", "lib*", "include", "*-linux-*"} {
				parts, _ := filepath.Glob(filepath.Join(filepath.Dir(bin), pattern))
				paths = append(paths, parts...)
			}
		}
	}
	return paths
}

// link compiles input to an object. In C11 a plain inline function has no definition for the calls that are not
// inlined, unless some declaration says extern. So where the object lacks one, link adds that declaration and tries again.
func (b *builder) link(ctx context.Context, limit time.Duration, input, output string, flags ...string) ([]byte, string, error) {
	if flags = slices.Concat(flags, b.linker.flags); b.prunes {
		flags = append(flags, b.linker.pruning...)
	}
	object, warnings, err := b.compile(ctx, limit, input, output, flags...)
	if err != nil {
		return nil, "", err
	}
	text, _ := os.ReadFile(filepath.Join(b.dir, input))
	text = append([]byte("# 1 \""+sourceFile+"\"\n"), text...)
	amended := output + filepath.Ext(input)
	const deepestHelper = 8
	for range deepestHelper {
		declarations := externDeclarations(text, objfile.Summarize(object).Imports)
		if declarations == "" {
			break
		}
		text = append(text, declarations...)
		if err := b.write(amended, text); err != nil {
			return nil, "", err
		}
		if whole, _, err := b.compile(ctx, limit, amended, output, flags...); err == nil {
			object = whole
		}
	}
	return object, warnings, nil
}

// inlineHeading matches the start of an inline function's definition.
var inlineHeading = regexp.MustCompile(`inline(__)?\s[^;{}]*\{`)

// externDeclarations declares those of the names that the text defines inline, and has not yet been given a declaration of.
func externDeclarations(text []byte, names []string) (declarations string) {
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "__") })
	if len(names) == 0 || !bytes.Contains(text, []byte("inline")) {
		return ""
	}
	words := strings.FieldsFunc(string(bytes.Join(inlineHeading.FindAll(text, -1), nil)), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for _, name := range names {
		declaration := fmt.Sprintf("\nextern __typeof__(%s) %[1]s;\n", name)
		if slices.Contains(words, name) && !bytes.Contains(text, []byte(declaration)) {
			declarations += declaration
		}
	}
	return declarations
}

// ordinary builds the kernel as it is timed, from the very text that the rules are checked on.
func (b *builder) ordinary(ctx context.Context, limit time.Duration) (object []byte, warnings string, err error) {
	return b.link(ctx, limit, preprocessedFile, "ordinary.so", "-Wuninitialized")
}

// instrumented is an unoptimized build, in which every read really happens, with UBSan's checks.
type instrumented struct {
	object    []byte
	patterned bool // its local variables start as a pattern that is unlike any likely value
}

// guardedHeap returns the arguments that give a kernel the worker's malloc. Only one that is pruned may call it.
func (b *builder) guardedHeap() ([]string, error) {
	switch {
	case b.linker.wraps:
		return []string{worker.GuardedHeapFlag}, nil
	case b.prunes:
		return []string{heapFile}, b.write(heapFile, []byte(worker.GuardedHeapSource))
	}
	return nil, nil
}

func (b *builder) instrumented(ctx context.Context, limit time.Duration, patterned bool) (instrumented, error) {
	const patternFlag = "-ftrivial-auto-var-init=pattern"
	flags := append([]string{"-O0", "-w", "-fstack-protector-strong"}, worker.SanitizerFlags()...)
	output := "unpatterned.so"
	if patterned {
		heap, err := b.guardedHeap()
		if err != nil {
			return instrumented{}, err
		}
		flags, output = slices.Concat(flags, heap, []string{patternFlag}), "patterned.so"
	}
	object, _, err := b.link(ctx, limit, preprocessedFile, output, flags...)
	refused, ok := errors.AsType[*refusal](err)
	if ok && patterned && strings.Contains(refused.text, patternFlag) { // gcc 11, which can still have the guarded heap
		flags, patterned = flags[:len(flags)-1], false
		object, _, err = b.link(ctx, limit, preprocessedFile, output, flags...)
		refused, ok = errors.AsType[*refusal](err)
	}
	if ok && strings.Contains(refused.text, "error") { // intrinsics that were preprocessed for the optimizer need it
		object, _, err = b.link(ctx, limit, sourceFile, output, flags...)
	}
	return instrumented{object, patterned}, err
}
