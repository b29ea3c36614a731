package column

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages asks for a large slice to be kept in pages of 2 MiB, which many systems give only when asked.
// Large state is read at random, and finding its small pages takes as long as reading them.
func preferHugePages[T any](s []T) {
	const hugePage = 2 << 20
	if size := cap(s) * int(unsafe.Sizeof(s[0])); size >= 2*hugePage {
		memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size)
		start := int(-uintptr(unsafe.Pointer(&memory[0])) % hugePage)
		_ = unix.Madvise(memory[start:start+(size-start)/hugePage*hugePage], unix.MADV_HUGEPAGE) // it is only advice
	}
}
