package cscan

import (
	"regexp"
	"slices"
	"strings"
)

const (
	builtinPrefix = "__builtin_"
	parallelFor   = "uir_parallel_for"
	// typeGeneric is what <tgmath.h> expands to. It lists functions, and the object shows which of them it chose.
	typeGeneric = "__builtin_tgmath"
)

// allowedAttributes leaves out all that run code unasked or hide a call: constructor, cleanup, ifunc, section, alias.
var allowedAttributes = words(`aligned packed vector_size ext_vector_type mode may_alias
	always_inline noinline gnu_inline flatten noclone noipa no_icf artificial nodebug hot cold leaf
	const pure nothrow noreturn nonnull returns_nonnull malloc assume_aligned align_value alloc_size access
	unused maybe_unused used fallthrough deprecated nodiscard warn_unused_result likely unlikely
	target optimize optnone min_vector_width visibility`)

// mathFunctions also come with f or l appended. The last line is what the macros of <math.h> expand to.
var mathFunctions = words(`acos asin atan atan2 cos sin tan acosh asinh atanh cosh sinh tanh
	exp exp2 expm1 frexp ilogb ldexp log log10 log1p log2 logb modf scalbn scalbln cbrt fabs hypot pow sqrt
	erf erfc lgamma tgamma ceil floor nearbyint rint lrint llrint round lround llround trunc fmod remainder remquo
	copysign nan nextafter nexttoward fdim fmax fmin fma sincos exp10 roundeven isnan isinf finite signbit
	__fpclassify __fpclassifyd __signbit __isnan __isinf __finite`)

var pureBuiltins = words(`inf huge_val nans powi isfinite isnormal isinf_sign fpclassify issignaling
	isgreater isgreaterequal isless islessequal islessgreater isunordered
	abs labs llabs clz ctz clrsb ffs popcount parity
	expect expect_with_probability unpredictable assume assume_aligned assoc_barrier unreachable trap prefetch
	constant_p choose_expr types_compatible_p classify_type offsetof object_size dynamic_object_size bit_cast
	shuffle shufflevector convertvector memcpy_inline memset_inline __memcpy_chk __memset_chk
	alloca alloca_with_align va_start va_arg va_end va_copy`)

var pureBuiltinFamilies = strings.Fields(`bswap bitreverse rotate elementwise_ reduce_ nontemporal_ ia32_ neon_ aarch64_`)

// statefulInstructions are the members of those families that read a clock or the machine, or change how it rounds.
var statefulInstructions = strings.Fields(`rdtsc rdpmc rdrand rdseed rdpid mxcsr fpcr fpsr rndr gsbase fsbase pkru
	eflags xsave xrstor fxsave fxrstor xbegin wait monitor`)

// emittedByCompilers are symbols that an object may need though its source never names them. The last two lines are macOS's.
var emittedByCompilers = words(`memmove memcmp bcmp strlen __stack_chk_fail __stack_chk_guard __memcpy_chk __memset_chk
	__memmove_chk __tls_get_addr _GLOBAL_OFFSET_TABLE_
	bzero __bzero memset_pattern4 memset_pattern8 memset_pattern16 __sincosf_stret __sincos_stret __exp10f __exp10
	__chkstk_darwin ___chkstk_darwin _tlv_bootstrap`)

// hasWithSuffix reports whether name is in the set once a suffix for its type is taken off.
func (s wordSet) hasWithSuffix(name string) bool {
	for _, suffix := range []string{"", "f", "l", "ll"} {
		if stem, ok := strings.CutSuffix(name, suffix); ok && s[stem] {
			return true
		}
	}
	return false
}

// mayCall reports whether a kernel may use a function that it does not define.
func mayCall(name string) bool {
	name, builtin := strings.CutPrefix(name, builtinPrefix)
	if name == "memcpy" || name == "memset" || name == parallelFor || mathFunctions.hasWithSuffix(name) {
		return true
	}
	if !builtin {
		return false
	}
	for _, instruction := range statefulInstructions {
		if strings.Contains(name, instruction) {
			return false
		}
	}
	for _, family := range pureBuiltinFamilies {
		if strings.HasPrefix(name, family) {
			return true
		}
	}
	return pureBuiltins.hasWithSuffix(name) || strings.HasSuffix(name, "_overflow") || strings.HasSuffix(name, "_overflow_p")
}

// ordinaryLibrary is what Rules.Lenient adds: memory, pure functions, and the ways to report a failure. Compilers make
// the last line of fprintf.
var ordinaryLibrary = words(`malloc calloc realloc aligned_alloc posix_memalign memalign free alloca
	memmove __memmove_chk memcmp bzero abs labs llabs div ldiv qsort
	__assert_fail __assert_rtn abort perror stderr __stderrp fprintf fputs
	fwrite fputc __fprintf_chk`)

func (r Rules) excuses(function string) bool {
	function = strings.TrimPrefix(function, builtinPrefix)
	return r.Lenient && (ordinaryLibrary[function] || function == "exit" && r.MayExit)
}

var openMPFunction = regexp.MustCompile(`^(omp_|GOMP_|__kmpc_)`)

// forbidCall reports each function once, at its first use. All of OpenMP counts as one.
func (f *findings) forbidCall(at place, name string) {
	rule, message := Calls, "a call to `"+name+"` is not allowed: a kernel may call only its own helpers, <math.h>, memcpy, "+
		"memset, pure __builtin_ functions and "+parallelFor
	if at = f.ownPlace(at); openMPFunction.MatchString(name) {
		rule, message = OpenMP, "OpenMP is not supported: run a loop on threads with "+parallelFor+"(n, body, ctx), which calls body(i, ctx) for each i"
	}
	list := f.listFor(rule, at)
	if f.rules.excuses(name) {
		list = &f.lifted
	}
	if !slices.ContainsFunc(*list, func(v Violation) bool { return v.Message == message }) {
		record(list, Violation{rule, at.file, at.line, message})
	}
}
