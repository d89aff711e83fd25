package helpers

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// vectorMath helpers give the same bits as the scalar ones on all 2^32 inputs, which `make prove-math` checks.
func vectorMath() []helper {
	return slices.Concat(mathParts, exp2.helpers(), log2.helpers(), sqrt.helpers(), sin.helpers())
}

var mathParts = []helper{
	// floor(x), for |x| < 2^31. The sign of a zero result does not matter to its callers.
	{"uir_floor_x$", needs{"f32x$", "i32x$"}, `
UIR_INLINE f32x$ uir_floor_x$(f32x$ x) {
#if $ == 4 && defined __SSE4_1__
  return __builtin_ia32_roundps(x, 9);
#elif $ == 8 && defined __AVX__
  return __builtin_ia32_roundps256(x, 9);
#elif $ == 16 && defined __AVX512F__
  return __builtin_ia32_rndscaleps_mask(x, 9, x, -1, 4);
#else
  f32x$ t = __builtin_convertvector(__builtin_convertvector(x, i32x$), f32x$);
  return t + __builtin_convertvector(x < t, f32x$);
#endif
}`},

	// a * b + c with one rounding, in the lanes of a mask, and a in the others. It needs AVX-512.
	{"uir_fma_in", nil, `#define uir_fma_in(mask, a, b, c) __builtin_ia32_vfmaddps512_mask(a, b, c, mask, 4)`},
}

// sequence is a math function as lines of C that replace x@ by its result. Each line waits for the one before, and the
// CPU cannot look far enough ahead to overlap one whole sequence with the next. So a helper for several vectors has each
// line once for each of them, with the vector's number for @.
type sequence struct {
	name  string
	needs needs
	lines string
}

// helpers returns uir_NAME_x$, which returns its result, and uir_NAME_x$_by2 and up, which work in place.
func (s sequence) helpers() []helper {
	name, needed := "uir_"+s.name+"_x$", append(needs{"f32x$"}, s.needs...)
	all := []helper{{name, needed, fmt.Sprintf("UIR_INLINE f32x$ %s(f32x$ x) {%s\n  return x;\n}", name, strings.ReplaceAll(s.lines, "@", ""))}}
	for vectors := 2; vectors <= loops.MaxInterleaved; vectors++ {
		copies := func(text, separator string) string {
			parts := make([]string, vectors)
			for i := range parts {
				parts[i] = strings.ReplaceAll(text, "@", strconv.Itoa(i))
			}
			return strings.Join(parts, separator)
		}
		name := fmt.Sprintf("%s_by%d", name, vectors)
		lines := strings.Split("  f32x$ x@ = *at@;"+s.lines+"\n  *at@ = x@;", "\n")
		for i, line := range lines {
			if strings.Contains(line, "@") {
				lines[i] = copies(line, "\n")
			}
		}
		all = append(all, helper{name, needed, fmt.Sprintf("UIR_INLINE void %s(%s) {\n%s\n}", name, copies("f32x$ *at@", ", "), strings.Join(lines, "\n"))})
	}
	return all
}

const (
	ifAVX512 = "\n#if $ == 16 && defined __AVX512F__"
	orElse   = "\n#else"
	endIf    = "\n#endif"
)

// vscalefps needs no clamps: it overflows and underflows where they would, and an infinite n overrides the NaN that it
// made of p. Without it, a NaN passes through the clamps and the polynomial, whatever the scale.
var exp2 = sequence{"exp2", needs{"uir_lesser_x$", "uir_splat_f32_x$", "uir_greater_x$", "uir_floor_x$", "u32x$"}, `
#if !($ == 16 && defined __AVX512F__)
  x@ = uir_lesser_x$(uir_splat_f32_x$(128.0f), uir_greater_x$(uir_splat_f32_x$(-150.0f), x@));` + endIf + exp2Reduction + exp2Rest}

const exp2Reduction = `
  f32x$ n@ = uir_floor_x$(x@ + 0.5f);
  f32x$ f@ = x@ - n@;
  f32x$ p@ = 1.5252734e-05f * f@ + 0.0001540353f;`

// Of two scalings the first is exact however n is halved, so the one rounding is that of the second.
const exp2Rest = `
  p@ = p@ * f@ + 0.0013333558f;
  p@ = p@ * f@ + 0.009618129f;
  p@ = p@ * f@ + 0.05550411f;
  p@ = p@ * f@ + 0.2402265f;
  p@ = p@ * f@ + 0.6931472f;
  p@ = p@ * f@ + 1.0f;` + ifAVX512 + `
  x@ = __builtin_ia32_scalefps512_mask(p@, n@, p@, -1, 4);` + orElse + `
  u32x$ both@ = (u32x$)(n@ + 12583166.0f), half@ = both@ >> 1;
  x@ = p@ * (f32x$)(half@ << 23) * (f32x$)((both@ - half@) << 23);` + endIf

// With AVX-512, log2 and sqrt fuse some steps. No argument says that those keep the bits: the run over all inputs does,
// and it fails if any other step is fused. vfixupimmps then gives the special results, from a table with a hexadecimal
// digit for each class of input. From the right, they are two NaNs, zero, one, -inf, +inf, negative and positive.
var log2 = sequence{"log2", needs{"uir_splat_f32_x$", "uir_fma_in", "i32x$", "u32x$", "uir_where_f32_x$"}, log2Reduction + ifAVX512 + `
  q@ = q@ * t@ + 0.57707804f;` + endIf + log2Rest + ifAVX512 + `
  x@ = __builtin_ia32_fixupimmps512_mask(x@, given@, (i32x$){0} + 0x03530411, 0, -1, 4);` + orElse + `
  f32x$ special@ = uir_where_f32_x$(given@ == 0.0f, uir_splat_f32_x$(-INFINITY), (f32x$)((i32x$)given@ | (given@ < 0.0f)));
  x@ = uir_where_f32_x$((given@ > 0.0f) & (given@ < INFINITY), x@, special@);` + endIf}

// It splits a positive finite x into m times 2 to the e, and begins the polynomial. Adding to the bits carries into the
// exponent exactly when the mantissa is over sqrt 2.
const log2Reduction = `
  f32x$ given@ = x@;` + ifAVX512 + `
  f32x$ m@ = __builtin_ia32_getmantps512_mask(x@, 4, x@, -1, 4), e@ = __builtin_ia32_getexpps512_mask(x@, x@, -1, 4);
  unsigned short over@ = __builtin_ia32_cmpps512_mask(m@, uir_splat_f32_x$(1.4142135f), 14, -1, 4);
  m@ = uir_fma_in(over@, m@, uir_splat_f32_x$(0.5f), uir_splat_f32_x$(0.0f));
  e@ = uir_fma_in(over@, e@, uir_splat_f32_x$(1.0f), uir_splat_f32_x$(1.0f));` + orElse + `
  i32x$ tiny@ = x@ < 1.1754944e-38f;
  u32x$ bits@ = (u32x$)uir_where_f32_x$(tiny@, (f32x$)((i32x$)x@ & tiny@) * 8388608.0f, x@) + (0x3f800000 - 0x3fb504f4 + 0x800000);
  f32x$ m@ = (f32x$)((bits@ & 0x7fffff) + (0x3fb504f4 - 0x800000));
  f32x$ e@ = __builtin_convertvector((i32x$)(bits@ >> 23) - 127 + (tiny@ & -23), f32x$);` + endIf + `
  f32x$ s@ = 1.0f / (m@ + 1.0f);
  s@ = (m@ - 1.0f) * s@;
  f32x$ t@ = s@ * s@;` + ifAVX512 + `
  f32x$ q@ = uir_fma_in(-1, t@, uir_splat_f32_x$(0.3205989f), uir_splat_f32_x$(0.41219857f));` + orElse + `
  f32x$ q@ = 0.3205989f * t@ + 0.41219857f;
  q@ = q@ * t@ + 0.57707804f;` + endIf

const log2Rest = `
  q@ = q@ * t@ + 0.9617967f;
  q@ = q@ * t@ + 2.88539f;
  x@ = e@ + s@ * q@;`

// Without AVX-512, lanes whose result is special compute the root of 1, since subnormal garbage would slow all the others.
// Half of a finite logarithm needs no clamps.
var sqrt = sequence{"sqrt", needs{"i32x$", "uir_where_f32_x$", "uir_splat_f32_x$", "uir_fma_in", "u32x$", "uir_floor_x$"}, `
#if !($ == 16 && defined __AVX512F__)
  i32x$ usual@ = (x@ > 0.0f) & (x@ < INFINITY), special@ = (i32x$)x@ | (x@ < 0.0f);
  x@ = uir_where_f32_x$(usual@, x@, uir_splat_f32_x$(1.0f));` + endIf + log2Reduction + ifAVX512 + `
  q@ = uir_fma_in(-1, q@, t@, uir_splat_f32_x$(0.57707804f));` + endIf + log2Rest + ifAVX512 + `
  f32x$ n@ = uir_fma_in(-1, x@, uir_splat_f32_x$(0.5f), uir_splat_f32_x$(12582912.0f)) - 12582912.0f;
  f32x$ f@ = uir_fma_in(-1, x@, uir_splat_f32_x$(0.5f), -n@);
  f32x$ p@ = uir_fma_in(-1, f@, uir_splat_f32_x$(1.5252734e-05f), uir_splat_f32_x$(0.0001540353f));` + orElse + `
  x@ = x@ * 0.5f;` + exp2Reduction + endIf + exp2Rest + `
  f32x$ inverse@ = 1.0f / x@;
  x@ = (x@ + given@ * inverse@) * 0.5f;` + ifAVX512 + `
  x@ = __builtin_ia32_fixupimmps512_mask(x@, given@, (i32x$){0} + 0x03530111, 0, -1, 4);` + orElse + `
  x@ = uir_where_f32_x$(usual@, x@, (f32x$)special@);` + endIf}

// An infinity becomes NaN in the reduction.
var sin = sequence{"sin", needs{"i32x$", "uir_where_f32_x$", "uir_floor_x$", "uir_lesser_x$", "uir_splat_f32_x$", "uir_greater_x$"}, `
  f32x$ turns@ = x@ * 0.15915494f + 0.5f;
  i32x$ small@ = (f32x$)((i32x$)turns@ & 0x7fffffff) < 8388608.0f;
  f32x$ k@ = uir_where_f32_x$(small@, uir_floor_x$((f32x$)((i32x$)turns@ & small@)), turns@);
  f32x$ r@ = (x@ + k@ * -6.28125f) + k@ * -0.0019353072f;
  r@ = uir_where_f32_x$(r@ > 1.5707964f, 3.1415927f - r@, uir_where_f32_x$(r@ < -1.5707964f, -3.1415927f - r@, r@));
  r@ = uir_lesser_x$(uir_splat_f32_x$(1.5707964f), uir_greater_x$(uir_splat_f32_x$(-1.5707964f), r@));
  f32x$ t@ = r@ * r@;
  f32x$ p@ = 1.6059044e-10f * t@ - 2.5052108e-08f;
  p@ = p@ * t@ + 2.7557319e-06f;
  p@ = p@ * t@ - 0.0001984127f;
  p@ = p@ * t@ + 0.008333334f;
  p@ = p@ * t@ - 0.16666667f;
  x@ = r@ * (p@ * t@ + 1.0f);`}
