package store

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// A Part is a map to be written to a stream.
type Part struct {
	Name string
	Type
	Tree   *tree.Tree // a snapshot
	Origin *tree.Tree // that it is a snapshot of, in a store

	// Each, if set, supplies the entries in place of Tree, the same at every call.
	Each func(add func(key, value []byte) error) error
}

// WriteTo writes a clean file of full nodes. The header comes first and
// describes the rest, so the file is built twice: to learn that, and to write.
func WriteTo(w io.Writer, parts []Part) (written int64, err error) {
	commit, err := build(io.Discard, parts)
	if err != nil {
		return 0, err
	}
	header := make([]byte, min(headerSize, commit.Size()))
	copy(header, commit.encode())
	copy(header[mirrorSpacing:], commit.encode())

	counted := &countingWriter{w: w}
	buffered := bufio.NewWriterSize(counted, int(min(commit.Size(), 2<<20)))
	if _, err = buffered.Write(header); err == nil {
		_, err = build(buffered, parts)
	}
	if err == nil {
		err = buffered.Flush()
	}
	return counted.bytes, err
}

type countingWriter struct {
	w     io.Writer
	bytes int64
}

func (c *countingWriter) Write(b []byte) (int, error) {
	n, err := c.w.Write(b)
	c.bytes += int64(n)
	return n, err
}

// build writes the slots that follow the header, and returns their commit record.
func build(w io.Writer, parts []Part) (c Commit, err error) {
	sink := &streamSink{w: w, next: HeaderSlots}
	listings := make([]Listing, len(parts))
	for i, part := range parts {
		l := Listing{Name: part.Name, ID: wal.MapID(i + 1), Type: part.Type}
		sink.owner = l.ID
		builder := tree.NewBuilder(l.Layout, sink)
		if part.Each == nil {
			part.Each = part.Tree.Each
		}
		if err := part.Each(builder.Add); err != nil {
			return c, err
		}
		if l.Root, l.Entries, err = builder.Finish(); err != nil {
			return c, err
		}
		listings[i] = l
	}
	if sink.owner = 0; len(parts) > 0 {
		c.Catalog, err = page.WriteChain(sink, encodeCatalog(listings))
	}
	c.Version, c.Sequence, c.Generation, c.LastMap = FormatVersion, 1, 1, wal.MapID(len(parts))
	c.Sum, c.Slots = sink.total.sum, sink.total.end()
	return c, err
}

// A streamSink numbers slots in order, and writes each when it is done.
type streamSink struct {
	w     io.Writer
	owner wal.MapID
	next  arena.Slot
	total digest
	nodes [2]page.Node
}

func (k *streamSink) Take() (arena.Slot, *page.Node, error) {
	slot := k.next
	k.next++
	n := &k.nodes[slot%2]
	*n = page.Node{} // the unused bytes are written too
	n.Claim(0, 1, k.owner)
	return slot, n, nil
}

func (k *streamSink) Done(slot arena.Slot, n *page.Node) error {
	n.Seal(slot)
	k.total.add(digest{n.Link, slot})
	_, err := k.w.Write(n.Bytes()[:])
	return err
}

// A stream is a clean file that was read into memory and verified.
type stream struct {
	*Checkpoint
	maps  []Verified
	freed int // slots, since the last trim

	key, value []byte
}

// readStream reads one file from r, and nothing after it. Close the result.
func readStream(r io.Reader) (*stream, error) {
	commit, err := readStreamHeader(r)
	if err != nil {
		return nil, err
	}
	image, err := arena.ReadImage(r, commit.Slots, HeaderSlots)
	if err != nil {
		return nil, cutShort(err)
	}
	c, err := newCheckpoint(commit, image, commit.Slots)
	if err != nil {
		return nil, err
	}
	maps, err := c.Verify()
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return &stream{Checkpoint: c, maps: maps}, nil
}

func readStreamHeader(r io.Reader) (Commit, error) {
	header, err := ReadHeader(r)
	if err != nil {
		return Commit{}, err
	}
	commit, err := header.Commit()
	switch {
	case err != nil:
		return Commit{}, err
	case header.Blank:
		return Commit{}, fmt.Errorf("%w: the stream is empty", fault.ErrCorrupt)
	case !commit.Clean():
		return Commit{}, fmt.Errorf("%w: the stream is a file that was not closed: open and close it first", fault.ErrCorrupt)
	case commit.Slots != 0:
		_, err = io.CopyN(io.Discard, r, headerSize-headerUsed)
	}
	return commit, cutShort(err)
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: the stream is cut short: %w", fault.ErrCorrupt, io.ErrUnexpectedEOF)
	}
	return err
}

// drain calls f with each entry under a node, in order, and frees the slots as
// it goes. The stream's memory so shrinks as fast as its copy grows.
func (s *stream) drain(slot arena.Slot, f func(key, value []byte) error) (err error) {
	if slot == 0 {
		return nil
	}
	n := page.At(s.Table(), slot)
	for i := 0; i < n.Count() && err == nil; i++ {
		if n.Level > 0 {
			err = s.drain(n.Edge(i).Child, f)
			continue
		}
		s.key = n.Key(s.Table(), i, s.key[:0])
		value, ref := n.Value(i)
		if ref.Head != 0 {
			s.value = ref.Append(s.Table(), s.value[:0])
			value = s.value
		}
		err = f(s.key, value)
	}
	for ref := range n.Chains(0, n.Count()) {
		s.freed += freeChain(s.image, ref)
	}
	s.image.Free(slot)
	const trimEvery = 8 << 20 / page.Size
	if s.freed++; s.freed >= trimEvery {
		s.freed = 0
		s.image.Trim()
	}
	return err
}
