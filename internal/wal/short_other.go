//go:build !amd64 || purego

package wal

const hasShortKernel = false

func encodeShort(*byte, uint32, uint32, []byte, []byte) { panic("wal: this build has no kernel") }
