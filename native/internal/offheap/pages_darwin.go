package offheap

import "modernc.org/libc"

func errnoAddress(tls *libc.TLS) uintptr { return libc.X__error(tls) }

func adviseHugePages(_, _ uintptr) {}
