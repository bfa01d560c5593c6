package plan

import "net/netip"

// An address starts with its family, in the order of Addr.Compare.
const (
	familyNone = 0
	familyV4   = 4
	familyV6   = 6
)

func appendAddr(dst []byte, a netip.Addr) []byte {
	switch {
	case a.Is4():
		b := a.As4()
		return append(dst, familyV4, b[0], b[1], b[2], b[3])
	case a.Is6():
		b := a.As16()
		return appendEscaped(append(append(dst, familyV6), b[:]...), a.Zone())
	}
	return append(dst, familyNone)
}

func readAddr(src []byte, flip byte) (a netip.Addr, n int, err error) {
	var b [1 + 16]byte
	have := copy(b[:], src)
	if flip != 0 {
		invert(b[:have])
	}
	switch family := b[0]; {
	case have == 0, family == familyV4 && have < 1+4, family == familyV6 && have < 1+16:
		return a, 0, errShort
	case family == familyNone:
		return a, 1, nil
	case family == familyV4:
		return netip.AddrFrom4([4]byte(b[1:])), 1 + 4, nil
	case family == familyV6:
		zone, n, err := readEscaped(src[have:], flip)
		return netip.AddrFrom16([16]byte(b[1:])).WithZone(string(zone)), have + n, err
	}
	return a, 0, errMalformed
}

// appendPrefixValue writes the length plus one, so an invalid prefix has 0, and
// then the address, which even an invalid prefix keeps.
func appendPrefixValue(dst []byte, p netip.Prefix) []byte {
	return appendAddr(append(dst, byte(p.Bits()+1)), p.Addr())
}

func readPrefixValue(src []byte, flip byte) (p netip.Prefix, n int, err error) {
	if len(src) == 0 {
		return p, 0, errShort
	}
	bits := int(src[0]^flip) - 1
	a, n, err := readAddr(src[1:], flip)
	p = netip.PrefixFrom(a, bits)
	if err == nil && (p.Bits() != bits || p.Addr() != a) {
		err = errMalformed
	}
	return p, 1 + n, err
}

// appendPrefixKey puts the masked address first, as Prefix.Compare does.
func appendPrefixKey(dst []byte, p netip.Prefix) []byte {
	return appendPrefixValue(appendAddr(dst, p.Masked().Addr()), p)
}

func readPrefixKey(src []byte, flip byte) (p netip.Prefix, n int, err error) {
	masked, skip, err := readAddr(src, flip)
	if err != nil {
		return p, 0, err
	}
	p, n, err = readPrefixValue(src[skip:], flip)
	if err == nil && p.Masked().Addr() != masked {
		err = errMalformed
	}
	return p, skip + n, err
}
