package packfile

import (
	"cmp"
	"encoding/hex"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func goldenModels() map[string]model {
	words := model{types: Types{"key uint32", "value struct{Last uint32; Code string; Spare int8}", 4, Variable}}
	for i := range uint64(70) {
		key := 3 * i
		if i > 64 {
			key = i * i * i * i * 4
		}
		words.keys = append(words.keys, be(key)[4:])
		words.values = append(words.values, append(le.AppendUint32(nil, uint32(i+1)<<8), 2, 'a', 'a'+byte(i%3), byte(-1/int(i+1))))
	}
	front := model{types: Types{"key string", "value uint16", Variable, 2}}
	for i := range 15*fanOut + 3 {
		front.keys = append(front.keys, fmt.Appendf(nil, "dir/%02d/%c", i/26, 'a'+i%26))
		front.values = append(front.values, []byte{byte(i / 960), 0})
	}
	return map[string]model{"words": words, "front": front}
}

// dump shows a file as hex, a paragraph for each of its parts.
func dump(f *File) string {
	var out strings.Builder
	part := func(name string, start, end int) {
		if start < end {
			fmt.Fprintf(&out, "# %s at byte %d\n", name, start)
		}
		for line := range slices.Chunk(f.data[start:end], 48) {
			fmt.Fprintf(&out, "%x\n", line)
		}
	}
	part("preamble", 0, preambleSize)
	blocks := blocksOf(f)
	slices.SortFunc(blocks, func(a, b claim) int { return cmp.Compare(a.start, b.start) })
	for _, c := range blocks {
		if c.level == 0 {
			part("heap", c.from, c.start)
		}
		part(fmt.Sprintf("block %d of level %d", c.index, c.level), c.start, c.end)
	}
	part("footer", f.footerFrom, len(f.data))
	return out.String()
}

func TestGoldenFiles(t *testing.T) {
	for name, m := range goldenModels() {
		path, written := "testdata/"+name+".hex", dump(open(t, m.pack(t), false))
		if *update {
			must(t, os.WriteFile(path, []byte(written), 0o644))
		}
		golden, err := os.ReadFile(path)
		must(t, err)
		if written != strings.ReplaceAll(string(golden), "\r", "") {
			t.Errorf("the writer no longer writes %s; if that is meant, run with -update", path)
		}
		data, err := hex.DecodeString(regexp.MustCompile(`#.*|\s`).ReplaceAllString(string(golden), ""))
		must(t, err)
		m.check(t, rand.New(rand.NewPCG(17, 17)), open(t, data, false), new(Walker))
	}
}
