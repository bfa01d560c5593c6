package cli

import (
	"encoding/hex"
	"slices"

	"github.com/spf13/cobra"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/schema"
)

const keyHelp = `Write a key as scan prints it, and a struct's fields with commas between them,
as in CSV.`

// A keyParser reads the keys on a command line.
type keyParser struct{ hex bool }

func (p *keyParser) addFlag(c *cobra.Command) {
	c.Flags().BoolVar(&p.hex, "hex", false, "keys are given as their encoded bytes, in hex")
}

// whole returns the encoding of a key.
func (p keyParser) whole(s *schema.Schema, what, text string) ([]byte, error) {
	return p.parse(s, what, text, func(fields []string) ([]byte, error) { return s.FromText(nil, fields) })
}

// leading returns what starts every key with those first fields. With partly,
// the last of them need only start with its text.
func (p keyParser) leading(s *schema.Schema, what, text string, partly bool) ([]byte, error) {
	return p.parse(s, what, text, func(fields []string) ([]byte, error) { return s.PrefixFromText(nil, fields, partly) })
}

func (p keyParser) parse(s *schema.Schema, what, text string, encode func([]string) ([]byte, error)) (key []byte, err error) {
	var fields []string
	if p.hex {
		key, err = hex.DecodeString(text)
	} else if fields, err = show.SplitKey(s, text); err == nil {
		key, err = encode(fields)
	}
	if err != nil {
		return nil, usagef("%s: %w", what, err)
	}
	return key, nil
}

// gapAbove returns the gap above every key that starts with prefix.
func gapAbove(prefix []byte) entry.Gap {
	for i, p := range slices.Backward(prefix) {
		if p < 0xff {
			return entry.Gap{Key: append(prefix[:i:i], p+1), Side: entry.Before}
		}
	}
	return entry.Gap{Side: entry.End}
}
