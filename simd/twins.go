package simd

// A Column is a list of 16-bit lanes, between two that may be read.
type Column struct {
	_     uint16
	Lanes [96]uint16
	_     uint16
}

func rankGo(column []int64, x int64) (count int) {
	for _, element := range column {
		count += below(element, x)
	}
	return count
}

func below(a, b int64) int {
	if a < b {
		return 1
	}
	return 0
}

func insertGo(c *Column, count, lane int, x uint16) {
	copy(c.Lanes[lane+1:], c.Lanes[lane:count])
	c.Lanes[lane] = x
}

func removeGo(c *Column, last, lane int, mask uint16) {
	freed := c.Lanes[lane] & mask
	copy(c.Lanes[lane:], c.Lanes[lane+1:last+1])
	for i, x := range c.Lanes[:last] {
		if x&mask == uint16(last) {
			c.Lanes[i] = x&^mask | freed
			return
		}
	}
}
