package plan

import "encoding/binary"

func signBit(width int) uint64 { return 1 << ((8*width - 1) & 63) }

func appendBigEndian(dst []byte, x uint64, width int) []byte {
	switch width {
	case 8:
		return binary.BigEndian.AppendUint64(dst, x)
	case 4:
		return binary.BigEndian.AppendUint32(dst, uint32(x))
	case 2:
		return binary.BigEndian.AppendUint16(dst, uint16(x))
	}
	return append(dst, byte(x))
}

func bigEndian(src []byte, width int) uint64 {
	switch width {
	case 8:
		return binary.BigEndian.Uint64(src)
	case 4:
		return uint64(binary.BigEndian.Uint32(src))
	case 2:
		return uint64(binary.BigEndian.Uint16(src))
	}
	return uint64(src[0])
}

// floatLandmarks returns the bits of +Inf and of the NaN that keys decode to.
func floatLandmarks(width int) (inf, nan uint64) {
	if width == 4 {
		return 0x7f800000, 0x7fc00000
	}
	return 0x7ff0000000000000, 0x7ff8000000000001
}

// orderFloat maps the bits of floats to integers that compare as cmp.Compare
// does the floats.
func orderFloat(bits uint64, width int) uint64 {
	sign := signBit(width)
	inf, _ := floatLandmarks(width)
	magnitude := bits &^ sign
	switch {
	case magnitude > inf: // NaN
		return 0
	case bits > sign: // below zero
		return sign - 1 - magnitude
	}
	return sign | magnitude
}

func unorderFloat(x uint64, width int) (bits uint64, err error) {
	sign := signBit(width)
	switch {
	case x == 0:
		_, bits = floatLandmarks(width)
	case x < sign:
		bits = sign | (sign - 1 - x)
	default:
		bits = x &^ sign
	}
	if orderFloat(bits, width) != x { // -0, or some other NaN
		return 0, errMalformed
	}
	return bits, nil
}
