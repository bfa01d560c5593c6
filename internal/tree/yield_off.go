//go:build !yields

package tree

import "sync"

func yield() {}

type yieldingMutex = sync.Mutex
