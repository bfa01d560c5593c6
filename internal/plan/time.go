package plan

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/offheap-go/bbtree/internal/fault"
)

const (
	timeKeyWidth   = 8 + 4     // seconds, nanoseconds
	timeValueWidth = 8 + 4 + 4 // and the zone's offset

	// Seconds count from the zero Time, as package time's own do. Unix seconds
	// would wrap out of order near the ends of the range.
	unixEpoch = 62135596800
)

func appendTimeKey(dst []byte, t time.Time) []byte {
	dst = binary.BigEndian.AppendUint64(dst, uint64(t.Unix()+unixEpoch)^signBit(8))
	return binary.BigEndian.AppendUint32(dst, uint32(t.Nanosecond()))
}

func readTimeKey(src []byte, flip byte) (time.Time, error) {
	mask := uint64(int8(flip))
	seconds := binary.BigEndian.Uint64(src) ^ mask ^ signBit(8)
	return instant(seconds, binary.BigEndian.Uint32(src[8:])^uint32(mask))
}

func appendTimeValue(dst []byte, t time.Time) ([]byte, error) {
	offset := zoneOffset(t)
	if int(int32(offset)) != offset {
		return nil, fmt.Errorf("%w: a zone offset of %d seconds does not fit in 32 bits", fault.ErrTooLarge, offset)
	}
	dst = binary.LittleEndian.AppendUint64(dst, uint64(t.Unix()+unixEpoch))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(t.Nanosecond()))
	return binary.LittleEndian.AppendUint32(dst, uint32(offset)), nil
}

func readTimeValue(src []byte) (time.Time, error) {
	t, err := instant(binary.LittleEndian.Uint64(src), binary.LittleEndian.Uint32(src[8:]))
	if offset := int32(binary.LittleEndian.Uint32(src[12:])); offset != 0 {
		t = t.In(time.FixedZone("", int(offset)))
	}
	return t, err
}

func instant(seconds uint64, nanos uint32) (time.Time, error) {
	if nanos >= 1e9 {
		return time.Time{}, errMalformed
	}
	return time.Unix(int64(seconds)-unixEpoch, int64(nanos)).UTC(), nil
}
