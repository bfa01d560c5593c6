//go:build !purego

package page

// fenceLoads completes earlier loads before later ones. An atomic load holds
// back only what follows it.
func fenceLoads()
