package packfile

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/simd"
)

func eachBenchmarkFile(b *testing.B, run func(b *testing.B, m model, data []byte)) {
	for _, keys := range []keyShape{keyShapes[0], keyShapes[3], keyShapes[10], keyShapes[12]} {
		b.Run(keys.name, func(b *testing.B) {
			m := newModel(rand.New(rand.NewPCG(1, 1)), keys, valueShapes[0], 300_000)
			run(b, m, m.pack(b))
		})
	}
}

// The lazy files take the loops in Go, and the others the assembly.
func BenchmarkGet(b *testing.B) {
	eachBenchmarkFile(b, func(b *testing.B, m model, data []byte) {
		r, queries := rand.New(rand.NewPCG(2, 2)), make([][]byte, 1<<16)
		for i := range queries {
			queries[i] = slices.Clone(m.keys[r.IntN(len(m.keys)/2)])
		}
		for _, k := range simd.Available() {
			for _, lazy := range []bool{false, true} {
				b.Run(fmt.Sprintf("%v/lazy=%v", k, lazy), func(b *testing.B) {
					defer simd.Use(k)()
					f, value := open(b, data, lazy), make([]byte, 0, 8)
					for i := 0; b.Loop(); i++ {
						f.Get(queries[i%len(queries)], value)
					}
				})
			}
		}
	})
}

func BenchmarkWalk(b *testing.B) {
	eachBenchmarkFile(b, func(b *testing.B, m model, data []byte) {
		f, w := open(b, data, false), new(Walker)
		for b.Loop() {
			w.Start(f, entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End}, false)
			for w.Fill(0, fanOut); w.Batch.Len > 0; {
				w.Fill(w.Batch.Len, fanOut)
			}
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(len(m.keys)), "ns/entry")
	})
}
