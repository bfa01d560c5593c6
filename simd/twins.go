package simd

// A Block is two columns of 64 lanes that are shifted together.
type Block [2][64]int64

// rankGo is a binary search without data-dependent branches.
func rankGo(column []int64, x int64) int {
	base, n := 0, len(column)
	if n == 0 {
		return 0
	}
	for n > 1 {
		half := n / 2
		base += half & -below(column[base+half-1], x)
		n -= half
	}
	return base + below(column[base], x)
}

func below(a, b int64) int {
	if a < b {
		return 1
	}
	return 0
}

func insertGo(b *Block, lane int, first, second int64) {
	copy(b[0][lane+1:], b[0][lane:])
	copy(b[1][lane+1:], b[1][lane:])
	b[0][lane], b[1][lane] = first, second
}

func removeGo(b *Block, lane int) {
	copy(b[0][lane:], b[0][lane+1:])
	copy(b[1][lane:], b[1][lane+1:])
}
