//go:build !linux

package column

func preferHugePages[T any]([]T) {}
