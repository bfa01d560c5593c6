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
)

// formatLeaf writes the stand-in that p points to so that parseLeaf restores
// it bit for bit. A string is returned as it is.
func formatLeaf(p reflect.Value) string {
	switch p := p.Interface().(type) {
	case *string:
		return *p
	case *bool:
		return strconv.FormatBool(*p)
	case *float32:
		return formatFloat(float64(*p), uint64(math.Float32bits(*p)), 32)
	case *float64:
		return formatFloat(*p, math.Float64bits(*p), 64)
	case *time.Time:
		return formatTime(*p)
	case *netip.Addr:
		text, _ := p.MarshalText() // never fails; empty for the zero Addr
		return string(text)
	case *netip.Prefix:
		return formatPrefix(*p)
	}
	if p.Elem().CanInt() {
		return strconv.FormatInt(p.Elem().Int(), 10)
	}
	return strconv.FormatUint(p.Elem().Uint(), 10)
}

func parseLeaf(p reflect.Value, text string) (err error) {
	var bits uint64
	switch target := p.Interface().(type) {
	case *string:
		*target = text
	case *bool:
		*target, err = strconv.ParseBool(text)
	case *float32:
		bits, err = parseFloat(text, 32)
		*target = math.Float32frombits(uint32(bits))
	case *float64:
		bits, err = parseFloat(text, 64)
		*target = math.Float64frombits(bits)
	case *time.Time:
		*target, err = parseTime(text)
	case *netip.Addr:
		err = target.UnmarshalText([]byte(text))
	case *netip.Prefix:
		*target, err = parsePrefix(text)
	default:
		err = parseInteger(p.Elem(), text)
	}
	if number, ok := errors.AsType[*strconv.NumError](err); ok {
		return number.Err // the caller quotes the text
	}
	return err
}

func parseInteger(v reflect.Value, text string) error {
	if v.CanInt() {
		x, err := strconv.ParseInt(text, 10, v.Type().Bits())
		v.SetInt(x)
		return err
	}
	x, err := strconv.ParseUint(text, 10, v.Type().Bits())
	v.SetUint(x)
	return err
}

// plainNaN returns the bits that "NaN" stands for. Others follow "NaN:" in hex.
func plainNaN(size int) uint64 {
	if size == 32 {
		return 0x7fc00000
	}
	return math.Float64bits(math.NaN())
}

func formatFloat(x float64, bits uint64, size int) string {
	switch magnitude := math.Abs(x); {
	case math.IsNaN(x) && bits != plainNaN(size):
		return "NaN:" + strconv.FormatUint(bits, 16)
	case math.IsInf(x, 1):
		return "Inf"
	case 1e-6 <= magnitude && magnitude < 1e21:
		return strconv.FormatFloat(x, 'f', -1, size)
	}
	return strconv.FormatFloat(x, 'g', -1, size)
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

func formatTime(t time.Time) string {
	const day, year0, year10000 = 24 * 60 * 60, -62167219200, 253402300800
	_, offset := t.Zone()
	local := t.Unix() + int64(offset)
	if -day < offset && offset < day && offset%60 == 0 && year0 <= local && local < year10000 {
		return t.Format(time.RFC3339Nano)
	}
	return fmt.Sprintf(unixLayout, t.Unix(), t.Nanosecond(), offset)
}

func parseTime(text string) (time.Time, error) {
	for _, layout := range [...]string{time.RFC3339Nano, time.DateOnly} {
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

// An invalid prefix may still hold an address, which String would drop.
const invalidLength = "/invalid"

func formatPrefix(p netip.Prefix) string {
	switch {
	case p.IsValid():
		return p.String()
	case p.Addr().IsValid():
		return p.Addr().String() + invalidLength
	}
	return ""
}

func parsePrefix(text string) (p netip.Prefix, err error) {
	if addr, ok := strings.CutSuffix(text, invalidLength); ok {
		a, err := netip.ParseAddr(addr)
		return netip.PrefixFrom(a, -1), err
	}
	err = p.UnmarshalText([]byte(text))
	return p, err
}
