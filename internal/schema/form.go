package schema

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// A form is how one kind of leaf is written as text, so that parse restores it
// bit for bit. Both functions run a plan on the stand-in.
type form struct {
	standIn reflect.Type
	format  func(dst []byte, p *plan.Plan, src []byte) (out, rest []byte, err error)
	parse   func(dst []byte, p *plan.Plan, text string) ([]byte, error)
}

var forms = [syntax.Array]form{
	syntax.Bool: formOf(strconv.AppendBool, strconv.ParseBool),
	syntax.Int8: signed[int8](), syntax.Uint8: unsigned[uint8](),
	syntax.Int16: signed[int16](), syntax.Uint16: unsigned[uint16](),
	syntax.Int32: signed[int32](), syntax.Uint32: unsigned[uint32](),
	syntax.Int64: signed[int64](), syntax.Uint64: unsigned[uint64](),
	syntax.Float32: formOf(appendFloat32, parseFloat32),
	syntax.Float64: formOf(appendFloat64, parseFloat64),
	syntax.String:  itself, syntax.Bytes: itself,
	syntax.Time:   formOf(appendTime, parseTime),
	syntax.Addr:   formOf(appendAddr, parseAddr),
	syntax.Prefix: formOf(appendPrefix, parsePrefix),
}

// Safety: the plans that reach a form are for T, or for a struct of one T.
func formOf[T any](format func([]byte, T) []byte, parse func(string) (T, error)) form {
	return form{
		standIn: reflect.TypeFor[T](),
		format: func(dst []byte, p *plan.Plan, src []byte) (out, rest []byte, err error) {
			var v T
			rest, err = p.DecodeFirst(src, unsafe.Pointer(&v))
			return format(dst, v), rest, err
		},
		parse: func(dst []byte, p *plan.Plan, text string) ([]byte, error) {
			v, err := parse(text)
			if err != nil {
				return nil, err
			}
			return p.Append(dst, unsafe.Pointer(&v))
		},
	}
}

var itself = formOf(
	func(dst []byte, s string) []byte { return append(dst, s...) },
	func(text string) (string, error) { return text, nil })

func signed[T int8 | int16 | int32 | int64]() form {
	bits := reflect.TypeFor[T]().Bits()
	return formOf(
		func(dst []byte, x T) []byte { return strconv.AppendInt(dst, int64(x), 10) },
		func(text string) (T, error) {
			x, err := strconv.ParseInt(whole(text), 10, bits)
			return T(x), err
		})
}

func unsigned[T uint8 | uint16 | uint32 | uint64]() form {
	bits := reflect.TypeFor[T]().Bits()
	return formOf(
		func(dst []byte, x T) []byte { return strconv.AppendUint(dst, uint64(x), 10) },
		func(text string) (T, error) {
			x, err := strconv.ParseUint(whole(text), 10, bits)
			return T(x), err
		})
}

// whole takes off the zeros of an integer that has been a float, but not .000,
// which may be a thousand.
func whole(number string) string {
	if digits, ok := strings.CutSuffix(number, ".0"); ok {
		return digits
	}
	return strings.TrimSuffix(number, ".00")
}

func appendFloat32(dst []byte, x float32) []byte {
	return appendFloat(dst, float64(x), uint64(math.Float32bits(x)), 32)
}

func appendFloat64(dst []byte, x float64) []byte { return appendFloat(dst, x, math.Float64bits(x), 64) }

func parseFloat32(text string) (float32, error) {
	bits, err := parseFloat(text, 32)
	return math.Float32frombits(uint32(bits)), err
}

func parseFloat64(text string) (float64, error) {
	bits, err := parseFloat(text, 64)
	return math.Float64frombits(bits), err
}

// plainNaN returns the bits that "NaN" stands for. Others follow "NaN:" in hex.
func plainNaN(size int) uint64 {
	if size == 32 {
		return 0x7fc00000
	}
	return math.Float64bits(math.NaN())
}

func appendFloat(dst []byte, x float64, bits uint64, size int) []byte {
	switch magnitude := math.Abs(x); {
	case math.IsNaN(x) && bits != plainNaN(size):
		return strconv.AppendUint(append(dst, "NaN:"...), bits, 16)
	case math.IsInf(x, 1):
		return append(dst, "Inf"...)
	case 1e-6 <= magnitude && magnitude < 1e21:
		return strconv.AppendFloat(dst, x, 'f', -1, size)
	}
	return strconv.AppendFloat(dst, x, 'g', -1, size)
}

func parseFloat(text string, size int) (bits uint64, err error) {
	if payload, ok := strings.CutPrefix(text, "NaN:"); ok {
		bits, err = strconv.ParseUint(payload, 16, size)
		x := math.Float64frombits(bits)
		if size == 32 {
			x = float64(math.Float32frombits(uint32(bits)))
		}
		if err == nil && !math.IsNaN(x) {
			err = errors.New("these are not the bits of a NaN")
		}
		return bits, err
	}
	x, err := strconv.ParseFloat(text, size)
	switch {
	case math.IsNaN(x):
		return plainNaN(size), err
	case size == 32:
		return uint64(math.Float32bits(float32(x))), err
	}
	return math.Float64bits(x), err
}

// unixLayout holds the times that RFC 3339 cannot: seconds, nanoseconds, and
// the zone's offset in seconds.
const unixLayout = "unix:%d:%d:%d"

func appendTime(dst []byte, t time.Time) []byte {
	const day, year0, year10000 = 24 * 60 * 60, -62167219200, 253402300800
	_, offset := t.Zone()
	local := t.Unix() + int64(offset)
	if -day < offset && offset < day && offset%60 == 0 && year0 <= local && local < year10000 {
		return t.AppendFormat(dst, time.RFC3339Nano)
	}
	return fmt.Appendf(dst, unixLayout, t.Unix(), t.Nanosecond(), offset)
}

func parseTime(text string) (time.Time, error) {
	for _, layout := range [...]string{time.RFC3339Nano, time.DateOnly, "2006-01-02 15:04:05Z07:00", "2006/01/02"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	var seconds int64
	var nanos, offset int32
	_, err := fmt.Sscanf(text, unixLayout, &seconds, &nanos, &offset)
	if err != nil || nanos < 0 || nanos >= 1e9 || fmt.Sprintf(unixLayout, seconds, nanos, offset) != text {
		return time.Time{}, errors.New("write 2006-01-02T15:04:05Z, 2006-01-02 or unix:SECONDS:NANOS:OFFSET")
	}
	return time.Unix(seconds, int64(nanos)).In(time.FixedZone("", int(offset))), nil
}

// appendAddr adds nothing for the zero Addr.
func appendAddr(dst []byte, a netip.Addr) []byte { return a.AppendTo(dst) }

func parseAddr(text string) (a netip.Addr, err error) {
	err = a.UnmarshalText([]byte(text))
	return a, err
}

// An invalid prefix may still hold an address, which String would drop.
const invalidLength = "/invalid"

func appendPrefix(dst []byte, p netip.Prefix) []byte {
	switch {
	case p.IsValid():
		return p.AppendTo(dst)
	case p.Addr().IsValid():
		return append(p.Addr().AppendTo(dst), invalidLength...)
	}
	return dst
}

func parsePrefix(text string) (p netip.Prefix, err error) {
	if addr, ok := strings.CutSuffix(text, invalidLength); ok {
		a, err := netip.ParseAddr(addr)
		return netip.PrefixFrom(a, -1), err
	}
	err = p.UnmarshalText([]byte(text))
	return p, err
}
