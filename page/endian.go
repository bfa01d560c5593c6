//go:build mips || mips64 || ppc64 || s390x

package page

// Nodes are read in place and files are little-endian.
var _ = bbtreeNeedsALittleEndianMachine
