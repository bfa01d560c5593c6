package fuzz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/guardpage"
	"github.com/offheap-go/bbtree/internal/packfile"
	"github.com/offheap-go/bbtree/simd"
)

// A packedSample is a sound file of less than a page, to be spoiled.
type packedSample struct {
	data      []byte
	checksums []int // where they lie
}

func packedSamples(t testing.TB) (samples []packedSample) {
	word := func(x int) []byte { return binary.BigEndian.AppendUint64(nil, uint64(x)) }
	for _, s := range []struct {
		types   packfile.Types
		entries int
		entry   func(i int) (key, value []byte)
	}{
		{packfile.Types{}, 0, nil},
		{packfile.Types{KeyWidth: 8, ValueCodec: "value struct{}"}, 4097, func(i int) (_, _ []byte) {
			return word(i), nil
		}},
		{packfile.Types{KeyWidth: 8, ValueCodec: "value uint16", ValueWidth: 2}, 70, func(i int) (_, _ []byte) {
			return word(i*i*i*i<<3 + i), []byte{byte(i), byte(i % 3)}
		}},
		{packfile.Types{KeyWidth: 2, ValueCodec: "value struct{A uint8; B string; C int32}", ValueWidth: -1}, 70, func(i int) (_, _ []byte) {
			return word(3 * i)[6:], []byte{byte(i / 68), 1, byte('a' + i%3), byte(i), 0, 0, 0}
		}},
		{packfile.Types{KeyWidth: -1, ValueCodec: "value string", ValueWidth: -1}, 70, func(i int) (_, _ []byte) {
			return fmt.Appendf(nil, "dir%d/%02d%s", i/10, i, "tail"[:i%5]), bytes.Repeat([]byte{'v'}, i%3+i/69*70)
		}},
		{packfile.Types{KeyWidth: -1, ValueCodec: "value uint8", ValueWidth: 1}, 5, func(i int) (_, _ []byte) {
			return []byte(strings.Repeat("k", min(i, 1)*300+i)), []byte{1}
		}},
		{packfile.Types{KeyWidth: -1, ValueCodec: "value struct{}"}, 16*64 - 60, func(i int) (_, _ []byte) {
			return []byte{'k', byte(i >> 8), byte(i)}, nil
		}},
		{packfile.Types{KeyWidth: 9, ValueCodec: "value [33]byte", ValueWidth: 33}, 5, func(i int) (_, _ []byte) {
			return append(word(i), 0), append(make([]byte, 32), byte(i%2))
		}},
	} {
		var out bytes.Buffer
		w, err := packfile.NewWriter(&out, s.types)
		for i := 0; i < s.entries && err == nil; i++ {
			err = w.Add(s.entry(i))
		}
		if err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		samples = append(samples, packedSample{out.Bytes(), packedChecksums(out.Bytes())})
	}
	return samples
}

const packedPreamble = 12

var packedCRC = crc32.MakeTable(crc32.Castagnoli)

// packedChecksums finds the places that hold the checksum of all before them.
func packedChecksums(data []byte) (places []int) {
	sum := uint32(packfile.Version)
	for i := packedPreamble; i+4 <= len(data); i++ {
		if binary.LittleEndian.Uint32(data[i:]) == sum && i > packedPreamble {
			places, i = append(places, i), i+3
		} else {
			sum = crc32.Update(sum, packedCRC, data[i:i+1])
		}
	}
	return places
}

func (s packedSample) repair(data []byte) {
	start := packedPreamble
	for _, end := range s.checksums {
		previous := binary.LittleEndian.Uint32(data[start-4:])
		binary.LittleEndian.PutUint32(data[end:], crc32.Update(previous, packedCRC, data[start:end]))
		start = end + 4
	}
}

// readSpoiled reads a file at both ends of a guarded page. It may be refused,
// but if it is not, it must be a sound map. It reports whether it was.
func readSpoiled(t testing.TB, page, data []byte) (sound bool) {
	places := [][]byte{data}
	if len(data) <= len(page) {
		places = [][]byte{page[:len(data)], page[len(page)-len(data):]}
	}
	for _, place := range places {
		copy(place, data)
		eager, lazy := readPacked(t, place, false), readPacked(t, place, true)
		if eager != lazy {
			t.Fatalf("sound when verified at once: %v; when verified lazily: %v", eager, lazy)
		}
		sound = eager
	}
	return sound
}

func readPacked(t testing.TB, data []byte, lazy bool) (sound bool) {
	f, err := packfile.FromBytes(data, lazy)
	if err != nil {
		if !errors.Is(err, fault.ErrCorrupt) && !errors.Is(err, fault.ErrVersion) {
			t.Fatal(err)
		}
		return false
	}
	survey, err := f.Survey()
	if err != nil || !lazy && len(survey.Damage) > 0 {
		t.Fatalf("an opened file has %v, %v", survey.Damage, err)
	}
	defer func() {
		r := recover()
		if err, _ := r.(error); r != nil && (!errors.Is(err, fault.ErrCorrupt) || len(survey.Damage) == 0) {
			panic(r)
		}
	}()

	var w packfile.Walker
	var keys [][]byte
	types := f.Types()
	for w.StartAt(f, 0); w.Next(); {
		i := len(keys)
		keys = append(keys, slices.Clone(w.Key))
		if i > 0 && bytes.Compare(keys[i-1], w.Key) >= 0 {
			t.Fatalf("key %q follows %q", w.Key, keys[i-1])
		}
		if types.KeyWidth >= 0 && len(w.Key) != types.KeyWidth || types.ValueWidth >= 0 && len(w.Value) != types.ValueWidth {
			t.Fatalf("%q: %q in a file of %v", w.Key, w.Value, types)
		}
		if i > 128 && i%63 != 0 {
			continue
		}
		value, found := f.Get(w.Key, nil)
		if rank := f.Rank(entry.Gap{Key: w.Key, Side: entry.Before}); !found || rank != i || !bytes.Equal(value, w.Value) {
			t.Fatalf("entry %d is %q: %q, but Get gives %q, %v and Rank %d", i, w.Key, w.Value, value, found, rank)
		}
	}
	if len(keys) != f.Len() {
		t.Fatalf("walked %d entries of %d", len(keys), f.Len())
	}
	w.Start(f, entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End}, true)
	for _, key := range slices.Backward(keys) {
		if !w.Next() || !bytes.Equal(w.Key, key) {
			t.Fatalf("walking backward gives %q for %q", w.Key, key)
		}
	}
	return true
}

func TestPackedReaderWithRepairedChecksums(t *testing.T) {
	page, accepted := guardpage.New(t), 0
	for _, sample := range packedSamples(t) {
		stride := 1
		if testing.Short() || len(sample.data) > 1500 {
			stride = 7
		}
		for i := 0; i < len(sample.data); i++ {
			if i%stride != 0 && i < len(sample.data)-800 { // the root is near the end
				continue
			}
			old := sample.data[i]
			for _, spoiled := range []byte{old + 1, old - 1, old ^ 0x10, 0, 0xff} {
				data := slices.Clone(sample.data)
				data[i] = spoiled
				sample.repair(data)
				if !bytes.Equal(data, sample.data) && readSpoiled(t, page, data) {
					accepted++
				}
			}
		}
	}
	if accepted == 0 {
		t.Error("no changed file was accepted, so the checksums were not repaired")
	}
}

// FuzzPackedEdits changes bytes of a sample, three bytes of input to each, and
// repairs its checksums.
func FuzzPackedEdits(f *testing.F) {
	samples, page, kernels := packedSamples(f), guardpage.New(f), simd.Available()
	for i := range samples {
		f.Add(uint8(i), uint8(i), []byte{13, 0, 1, 200, 255, 2})
	}
	f.Fuzz(func(t *testing.T, which, level uint8, edits []byte) {
		defer simd.Use(kernels[int(level)%len(kernels)])()
		sample := samples[int(which)%len(samples)]
		data := slices.Clone(sample.data)
		for ; len(edits) >= 3; edits = edits[3:] {
			data[int(binary.LittleEndian.Uint16(edits))%len(data)] = edits[2]
		}
		sample.repair(data)
		readSpoiled(t, page, data)
	})
}

// FuzzPackedBytes reads any bytes at all, as they are and with the checksums of
// a file that has one block.
func FuzzPackedBytes(f *testing.F) {
	page := guardpage.New(f)
	for _, sample := range packedSamples(f) {
		f.Add(sample.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		readSpoiled(t, page, data)
		const footer, afterChecksum = 128, 12
		if len(data) > packedPreamble+footer+4 {
			data = slices.Clone(data)
			packedSample{checksums: []int{len(data) - footer - 4, len(data) - afterChecksum}}.repair(data)
			readSpoiled(t, page, data)
		}
	})
}
