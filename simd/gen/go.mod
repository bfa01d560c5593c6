module github.com/offheap-go/bbtree/simd/gen

go 1.27.0

require (
	github.com/mmcloughlin/avo v0.6.0
	github.com/offheap-go/bbtree v0.0.0
)

require (
	github.com/edsrzf/mmap-go v1.2.0 // indirect
	github.com/klauspost/cpuid/v2 v2.4.2 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
)

replace github.com/offheap-go/bbtree => ../..
