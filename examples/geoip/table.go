package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A table is lines of first,last,country, and comments that start with #.
type table struct {
	name string
	text []byte
}

// readTables returns the tables at paths, or else a made-up one.
func readTables(paths []string) (tables []table, digest [sha256.Size]byte, err error) {
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, digest, err
		}
		tables = append(tables, table{path, text})
	}
	if len(tables) == 0 {
		tables = []table{madeUpTable()}
	}
	for _, t := range tables {
		sum := sha256.Sum256(t.text)
		digest = sha256.Sum256(append(digest[:], sum[:]...))
	}
	return tables, digest, nil
}

// madeUpTable shares private addresses among XA to XZ, which no country has.
func madeUpTable() table {
	t := table{name: "the made-up table"}
	for i := range 256 {
		t.text = fmt.Appendf(t.text, "10.%d.0.0,10.%[1]d.255.255,X%c\n", i, 'A'+i%26)
	}
	return t
}

func (t table) addTo(ranges *rangeMap) error {
	rows := csv.NewReader(transform.NewReader(bytes.NewReader(t.text), unicode.BOMOverride(transform.Nop)))
	rows.Comment, rows.FieldsPerRecord = '#', -1
	for before := ranges.Len(); ; {
		row, err := rows.Read()
		switch {
		case errors.Is(err, io.EOF) && ranges.Len() == before:
			return fmt.Errorf("%s has no ranges", t.name)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("%s: %w", t.name, err)
		}
		if err := addRow(ranges, row); err != nil {
			line, _ := rows.FieldPos(0)
			return fmt.Errorf("%s:%d: %w", t.name, line, err)
		}
	}
}

var countryCode = regexp.MustCompile(`^([A-Z][A-Z0-9]|\?\?)$`)

func addRow(ranges *rangeMap, row []string) error {
	if strings.TrimSpace(strings.Join(row, "")) == "" {
		return nil
	}
	if len(row) != 3 {
		return fmt.Errorf("want first,last,country, not %q", strings.Join(row, ","))
	}
	first, err := parseAddress(row[0])
	if err != nil {
		return err
	}
	last, err := parseAddress(row[1])
	if err != nil {
		return err
	}
	if first.Is4() != last.Is4() || last.Less(first) {
		return fmt.Errorf("%v to %v is not a range", first, last)
	}
	country := strings.ToUpper(strings.TrimSpace(row[2]))
	if !countryCode.MatchString(country) {
		return fmt.Errorf("%q is not a two-letter country code", row[2])
	}
	if other, rest, ok := ranges.To(last).Max(); ok && !rest.Last.Less(first) {
		return fmt.Errorf("%v to %v overlaps %v to %v", first, last, other, rest.Last)
	}
	return ranges.Set(first, rangeEnd{last, country})
}

// parseAddress takes an address as text, or an IPv4 address as one number.
func parseAddress(s string) (netip.Addr, error) {
	s = strings.TrimSpace(s)
	if n, err := strconv.ParseUint(s, 10, 32); err == nil {
		return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, uint32(n)))), nil
	}
	address, err := netip.ParseAddr(s)
	if err != nil || address.Zone() != "" {
		return address, fmt.Errorf("%q is not an IP address", s)
	}
	return address.Unmap(), nil
}
