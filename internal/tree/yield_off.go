//go:build !yields

package tree

func yield() {}
