"""The bugs that can be planted, each one that a student might make."""

KNOWN = {
    "inverse-permute": "permute takes its order the wrong way round",
    "reshape-view": "a reshape of a permute forgets the permute",
    "pad-sides": "pad puts the amount for the end in front",
    "pad-value": "elementwise ops are moved inside a pad, so the padding gets exp2(0)",
    "expand-index": "an axis of size 1 is indexed like any other",
    "shrink-offset": "a shrink ignores the offset of its last axis",
    "max-from-zero": "a reduce with op=max starts from 0",
    "true-division": "fdiv is C's /",
    "c-modulo": "mod is C's %, in the second edition too",
    "short-literals": "floats are printed with %f",
    "signed-overflow": "i32 mul is done in int",
    "dropped-tail": "a store is unrolled by 4, with no loop for the rest",
    "lazy-load": "a load reads memory when its value is used, even after a store",
    "stale-accumulator": "a load never sinks into the loop that stores to it",
    "short-upcast": "an upcast loop is unrolled once too few",
    "call-cache": "a body is inlined once, with the arguments of its first call",
    "recip-gradient": "the gradient of recip has no minus sign",
    "gradient-overwrite": "a second contribution to a gradient replaces the first",
    "no-stack": "there is no code for stack yet",
    "no-reshape": "there is no code for reshape yet",
    "endless-sin": "the compiler hangs on sin",
    "missing-helper": "the helper for log2 is not printed",
}

planted: set[str] = set()
