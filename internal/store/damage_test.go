package store

import (
	"bytes"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/disk/disksim"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// samples returns the files of a store that crashed with everything synced, and
// of the same store closed, with the content of both.
func samples(t testing.TB) (crashed, closed disksim.Image, want fingerprint) {
	dir := t.TempDir()
	w := newWorkload(filepath.Join(dir, fileName), 5, Options{LogBlock: 64 << 10})
	check(t, w.run(1))
	for range 12 {
		check(t, w.create())
	}
	for i := range 8 {
		for range 6 {
			check(t, w.batch(w.store.Maps()))
		}
		if i == 6 {
			check(t, w.store.Checkpoint())
		}
	}
	for _, m := range w.store.Maps() {
		check(t, w.deleteRange(m))
	}
	check(t, w.store.Sync())
	crashed = must(disksim.Read(dir))
	check(t, w.close())
	return crashed, must(disksim.Read(dir)), w.model.fingerprint()
}

func logOf(file []byte) (*wal.Reader, Commit) {
	return must(wal.NewReader(bytes.NewReader(file), int64(len(file)), wal.InFile)), must(must(ReadHeader(bytes.NewReader(file))).Commit())
}

// openDamaged returns Open's error, having checked that it is one about damage
// and left the files alone, or else that the data is right.
func openDamaged(t *testing.T, dir string, image disksim.Image, want fingerprint) error {
	t.Helper()
	check(t, image.Write(dir))
	got, err := fingerprintAt(filepath.Join(dir, fileName), Options{})
	switch {
	case err == nil && got != want:
		t.Fatal("the store opened with other data")
	case err == nil:
	case !errors.Is(err, fault.ErrCorrupt) && !errors.Is(err, fault.ErrVersion) || !strings.Contains(err.Error(), fileName):
		t.Fatalf("Open: %v", err)
	case !must(disksim.Read(dir)).Equal(image):
		t.Fatalf("Open changed the files, and said: %v", err)
	}
	return err
}

func TestFlipsAndCuts(t *testing.T) {
	crashed, closed, want := samples(t)
	dir, random := t.TempDir(), rand.New(rand.NewPCG(3, 3))
	log, commit := logOf(crashed[fileName])
	record, _ := log.Offset(commit.Position)
	for _, target := range []struct {
		name     string
		image    disksim.Image
		from, to int
	}{
		{"closed", closed, 1, len(closed[fileName])},
		{"crashed", crashed, 1, int(commit.Size())},
		{"log", crashed, int(record), int(record) + 4000},
	} {
		whole, refused, rounds := target.image[fileName], 0, scaled(20, 90, 5000)
		for round := range rounds {
			damaged, at := slices.Clone(whole), target.from+random.IntN(target.to-target.from)
			if round%8 >= 6 {
				at = random.IntN(4)*mirrorSpacing/2 + 1 + random.IntN(commitSize+keepSize) // the log's headers too
			}
			switch slot := damaged[at/page.Size*page.Size:]; round % 6 {
			case 0:
				damaged = damaged[:at]
			case 1:
				clear(slot[:min(len(slot), page.Size)])
			case 2:
				copy(slot, bytes.Repeat([]byte{0xff}, page.Size))
			default:
				damaged[at] ^= 1 << random.IntN(8)
			}
			if openDamaged(t, dir, disksim.Image{fileName: damaged}, want) != nil {
				refused++
			}
		}
		if t.Logf("%s: %d of %d refused", target.name, refused, rounds); refused == 0 {
			t.Errorf("%s: no damage was noticed", target.name)
		}
	}
}

func withCommits(file []byte, edit func(record []byte)) []byte {
	file = slices.Clone(file)
	for _, offset := range []int{0, mirrorSpacing} {
		record := file[offset:]
		edit(record)
		le.PutUint32(record[commitSize-4:], crc32.Checksum(record[:commitSize-4], castagnoli))
		if keep := record[commitSize:]; le.Uint64(record[32:]) != 0 {
			le.PutUint32(keep[8:], keepChecksum(record, keep[:8]))
		}
	}
	return file
}

func TestNamedDamage(t *testing.T) {
	crashed, closed, want := samples(t)
	other, _, _ := samples(t)
	file := closed[fileName]
	noMirrors := slices.Clone(file)
	noMirrors[20]++
	noMirrors[mirrorSpacing+20]++
	withLogHeaders := func(file, source []byte) disksim.Image {
		file = slices.Clone(file)
		for _, at := range []int{mirrorSpacing / 2, mirrorSpacing * 3 / 2} {
			copy(file[at:at+page.Size], source[at:])
		}
		return disksim.Image{fileName: file}
	}
	for name, c := range map[string]struct {
		image disksim.Image
		kind  error
		says  string
	}{
		"text":         {disksim.Image{fileName: []byte("hello\n")}, fault.ErrCorrupt, "not a bbtree store"},
		"zeros":        {disksim.Image{fileName: make([]byte, len(file))}, fault.ErrCorrupt, "not a bbtree store"},
		"both mirrors": {disksim.Image{fileName: noMirrors}, fault.ErrCorrupt, "at byte 0 fails its checksum"},
		"cut":          {disksim.Image{fileName: file[:len(file)-1]}, fault.ErrCorrupt, "cut short"},
		"no log":       {withLogHeaders(crashed[fileName], make([]byte, headerSize)), fault.ErrCorrupt, "no valid header"},
		"foreign log":  {withLogHeaders(crashed[fileName], other[fileName]), fault.ErrCorrupt, "another file"},
		"newer":        {disksim.Image{fileName: withCommits(file, func(r []byte) { r[8]++ })}, fault.ErrVersion, "version 3"},
		"stale log":    {withLogHeaders(file, other[fileName]), nil, ""},
	} {
		err := openDamaged(t, t.TempDir(), c.image, want)
		if !errors.Is(err, c.kind) || err != nil && !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %v; want %v, saying %q", name, err, c.kind, c.says)
		}
	}
}

func nodeIn(file []byte, slot arena.Slot) (n *page.Node) {
	n = new(page.Node)
	copy(n.Bytes()[:], file[int(slot)*page.Size:])
	return n
}

func TestStaleSlotIsNoticed(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, fileName)
	s := must(Open(path, Options{}))
	check(t, put(must(s.OpenMap("m", wordsType, false)), word(1), word(2)))
	check(t, s.Close())
	file := must(os.ReadFile(path))
	for slot := arena.Slot(HeaderSlots); int(slot)*page.Size < len(file); slot++ {
		if n := nodeIn(file, slot); n.Kind == page.Fixed {
			n.Put(0, true, &page.Entry{Key: word(1), Value: word(1)})
			n.Seal(slot)
			copy(file[int(slot)*page.Size:], n.Bytes()[:])
		}
	}
	if err := openDamaged(t, dir, disksim.Image{fileName: file}, 0); err == nil || !strings.Contains(err.Error(), "a write was lost") {
		t.Errorf("got %v", err)
	}
}

func TestBadMirrorIsRepaired(t *testing.T) {
	_, closed, want := samples(t)
	for _, offset := range []int{0, mirrorSpacing} {
		dir, file := t.TempDir(), slices.Clone(closed[fileName])
		file[offset+20]++
		check(t, openDamaged(t, dir, disksim.Image{fileName: file}, want))
		header := must(ReadHeader(bytes.NewReader(must(disksim.Read(dir))[fileName])))
		check(t, errors.Join(header.Mirrors[0].Err, header.Mirrors[1].Err))
	}
}

// The fuzz targets take edits to a sample, since whole files are too long to
// mutate well. An edit is three bytes of offset and the byte to put there.
func edit(content, edits []byte, offset func(int) int) []byte {
	content = slices.Clone(content)
	for ; len(edits) >= 4; edits = edits[4:] {
		content[offset(int(le.Uint32(edits)&0xffffff))%len(content)] = edits[3]
	}
	return content
}

// reseal repairs every checksum in a file that differs from the original, so
// that only the checks of structure stand in the way.
func reseal(file, original []byte) []byte {
	var change uint32
	for slot := arena.Slot(HeaderSlots); int(slot+1)*page.Size <= len(file); slot++ {
		if n, old := nodeIn(file, slot), nodeIn(original, slot); *n.Bytes() != *old.Bytes() {
			n.Link = n.Checksum(slot)
			change += n.Link - old.Link
			copy(file[int(slot)*page.Size:], n.Bytes()[:])
		}
	}
	return withCommits(file, func(record []byte) { le.PutUint32(record[52:], le.Uint32(record[52:])+change) })
}

// exercise requires a store that opens to be sound, to take writes and to open again.
func exercise(t *testing.T, dir string, image disksim.Image) (opened bool) {
	check(t, image.Write(dir))
	path := filepath.Join(dir, fileName)
	s, err := Open(path, tiny)
	if err != nil {
		if !errors.Is(err, fault.ErrCorrupt) && !errors.Is(err, fault.ErrVersion) || !must(disksim.Read(dir)).Equal(image) {
			t.Fatalf("Open failed in the wrong way, or changed the files: %v", err)
		}
		return false
	}
	defer s.Close()
	for _, m := range s.Maps() {
		check(t, m.Tree.Each(func(key, value []byte) error {
			if len(value) > 0 && value[0]%2 == 0 {
				return put(m, key, value)
			}
			return remove(m, key)
		}))
	}
	want, err := fingerprintOf(s)
	check(t, errors.Join(err, s.Close()))
	if got, err := fingerprintAt(path, Options{}); err != nil || got != want {
		t.Fatalf("the store does not open again as it was: %v", err)
	}
	return true
}

func seedEdits(f *testing.F, size int) {
	random := rand.New(rand.NewPCG(6, 6))
	for i := range scaled(10, 50, 3000) {
		at := random.IntN(size)
		if i%2 == 0 { // headers and links matter most
			at = at&^(page.Size-1) + random.IntN(48)
		}
		f.Add(le.AppendUint32(nil, uint32(at)|random.Uint32()<<24), i%10 > 0)
	}
}

func FuzzOpen(f *testing.F) {
	_, closed, _ := samples(f)
	original, dir := closed[fileName], f.TempDir()
	seedEdits(f, len(original))
	f.Fuzz(func(t *testing.T, edits []byte, repair bool) {
		file := edit(original, edits, func(at int) int { return at })
		if repair {
			file = reseal(file, original)
		}
		opened := exercise(t, dir, disksim.Image{fileName: file})
		if s, err := readStream(bytes.NewReader(file)); err == nil {
			check(t, s.Close())
		} else if opened {
			t.Errorf("the file opens, but is refused as a stream: %v", err)
		}
	})
}

// FuzzReplay damages a log's bytes, or edits its records and writes them again
// with good checksums.
func FuzzReplay(f *testing.F) {
	crashed, _, _ := samples(f)
	file, dir := crashed[fileName], f.TempDir()
	log, commit := logOf(file)
	blocks := slices.Sorted(log.Blocks(wal.Cut{At: commit.Position, Keep: commit.Keep}))
	records := []wal.Record{{Kind: wal.Create, Map: 9, Key: []byte("new"), Value: wordsType.appendTo(nil)}, {Kind: wal.Put, Map: 9, Key: word(1), Value: word(2)}}
	must(log.Replay(commit.Position, func(_ wal.Position, r wal.Record) error {
		records = append(records, wal.Record{Kind: r.Kind, Map: r.Map, Key: slices.Clone(r.Key), Value: slices.Clone(r.Value)})
		return nil
	}))
	records = append(records, wal.Record{Kind: wal.Clear, Map: 1}, wal.Record{Kind: wal.Drop, Map: 2})
	seedEdits(f, len(blocks)*int(log.BlockSize))
	f.Fuzz(func(t *testing.T, edits []byte, repair bool) {
		if !repair {
			size := int(log.BlockSize)
			inLog := func(at int) int { return int(blocks[at/size%len(blocks)]) + at%size }
			exercise(t, dir, disksim.Image{fileName: edit(file, edits, inLog)})
			return
		}
		// A store that has only the checkpoint logs the records, and applies none.
		check(t, disksim.Image{fileName: withCommits(file, func(record []byte) { clear(record[32:48]) })}.Write(dir))
		s := must(Open(filepath.Join(dir, fileName), Options{LogBlock: tiny.LogBlock}))
		for _, r := range editRecords(records, edits) {
			must(s.log.Write(r.Value, func(ticket wal.Ticket) (wal.Position, error) {
				return s.log.Append(r.Kind, r.Map, r.Key, r.Value, ticket)
			}))
		}
		image := must(disksim.Read(dir))
		check(t, s.Close())
		exercise(t, dir, image)
	})
}

func editRecords(records []wal.Record, edits []byte) []wal.Record {
	records = slices.Clone(records)
	for ; len(edits) >= 4; edits = edits[4:] {
		r, at, value := &records[int(edits[0])%len(records)], int(edits[2]), edits[3]
		switch edits[1] % 5 {
		case 0:
			r.Kind = wal.Kind(value)
		case 1:
			r.Map = wal.MapID(value % 12)
		case 2:
			r.Key = r.Key[:at%(len(r.Key)+1)]
		case 3:
			r.Value = r.Value[:at%(len(r.Value)+1)]
		case 4:
			r.Value = append(slices.Clone(r.Value), 0)
			r.Value[at%len(r.Value)] = value
			r.Value = r.Value[:len(r.Value)-1]
		}
	}
	return records
}
