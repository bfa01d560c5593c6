package rows

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/entry"
)

const (
	sampleSize = 64 << 10
	// maxLine has room for the largest entry with every byte escaped.
	maxLine = 6*(entry.MaxKey+entry.MaxValue) + sampleSize
)

// Options says how the input is written. What is left zero is worked out, or
// else asked for in an error that names load's flag.
type Options struct {
	Format       Format
	Encoding     encoding.Encoding // unless the input has a byte order mark; UTF-8 if nil
	Skip         uint              // lines before the table
	Columns      []string          // names or numbers of those to use, the key's first
	Header       *bool
	Delimiter    rune
	Trim         bool // take the spaces off the ends of text
	DecimalComma bool
}

// A Reader reads one input.
type Reader struct {
	Options
	Codecs show.Codecs
	// Add receives each entry. Its bytes are reused.
	Add func(line int, key, value []byte) error
	// Notes tells, once Read returns, of every choice that it made about a row.
	Notes []string

	in         *bufio.Reader
	skipped    int // lines
	key, value []byte
}

var (
	startsJSONLines = regexp.MustCompile(`^\s*\{\s*"`)
	startsJSONArray = regexp.MustCompile(`^\s*\[\s*\{\s*"`)
)

// Read reads all of in. An error names the line at fault.
func (r *Reader) Read(in io.Reader) error {
	if r.Encoding == nil {
		r.Encoding = encoding.Nop // which keeps bad bytes, to be refused by line
	}
	r.in = bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(r.Encoding.NewDecoder())), sampleSize)
	sample, err := r.sample()
	switch {
	case err != nil:
		return err
	case bytes.Contains(sample, []byte{0}):
		return errors.New("the input has zero bytes, so it is not UTF-8 text; export it as CSV, or name its --encoding, such as utf-16le")
	case bytes.Contains(sample, []byte("\r")) && !bytes.Contains(sample, []byte("\n")):
		r.in = bufio.NewReaderSize(returnsAsNewlines{r.in}, sampleSize)
	}
	for range r.Skip {
		if err := r.skipLine(); err != nil {
			return err
		}
	}
	if sample, err = r.sample(); err != nil {
		return err
	}
	switch {
	case (r.Format == "" || r.Format == JSONL) && startsJSONArray.Match(sample):
		return errors.New("the input is one JSON array; write it as JSON Lines, one object to a line")
	case r.Format == JSONL, r.Format == "" && startsJSONLines.Match(sample):
		return r.readJSONLines()
	}
	return r.readTable(sample)
}

func (r *Reader) sample() ([]byte, error) {
	sample, err := r.in.Peek(sampleSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return sample, err
}

func (r *Reader) skipLine() error {
	r.skipped++
	if _, err := r.in.ReadString('\n'); errors.Is(err, io.EOF) {
		return fmt.Errorf("the input ends at line %d, among those to skip", r.skipped)
	} else if err != nil {
		return err
	}
	return nil
}

// eachLine calls f with each line that is left, without its ending.
func (r *Reader) eachLine(f func(line int, text []byte) error) error {
	lines := bufio.NewScanner(r.in)
	lines.Buffer(nil, maxLine)
	line := r.skipped + 1
	for ; lines.Scan(); line++ {
		if err := f(line, lines.Bytes()); err != nil {
			return atLine(line, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return atLine(line, errors.New("it is longer than the largest entry"))
	}
	return lines.Err()
}

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

func (r *Reader) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// returnsAsNewlines reads text whose lines end in a carriage return alone.
type returnsAsNewlines struct{ io.Reader }

func (r returnsAsNewlines) Read(b []byte) (int, error) {
	n, err := r.Reader.Read(b)
	for i, c := range b[:n] {
		if c == '\r' {
			b[i] = '\n'
		}
	}
	return n, err
}
