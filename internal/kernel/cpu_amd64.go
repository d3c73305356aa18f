//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func detect() []set {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI2:
		return []set{plain}
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VL:
		return []set{plain, avx2}
	}
	return []set{plain, avx2, avx512}
}
