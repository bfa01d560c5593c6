package page

// The processor keeps loads in order and stores in order. So does the compiler,
// around an atomic load and among stores.

func fenceLoads() {}

func fenceAfterLatch(*uint64) {}

// An atomic store would be an XCHG, which waits for every earlier cache miss.
func storeRelease(word *uint64, value uint64) { *word = value }
