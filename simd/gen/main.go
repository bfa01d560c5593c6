// Command gen writes the amd64 assembly of simd and internal/tree, with the
// AVX-512 and AVX2 variants from one source. Run "go generate" in this folder.
//
// It takes the node layout from package page. The purego tag lets it build
// while the assembly that it is about to replace is broken.
package main

//go:generate go run -tags purego . -kernels columns -out ../kernels_amd64.s
//go:generate go run -tags purego . -kernels descent -out ../../internal/tree/descend_amd64.s

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"math"
	"os"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/offheap-go/bbtree/simd"
)

// outputs maps the -kernels flag to the function that emits one file.
var outputs = map[string]func(){
	"columns": columns,
	"descent": descent,
}

func main() {
	name := flag.String("kernels", "", "the set of kernels to write")
	flag.Parse()
	emit, ok := outputs[*name]
	if !ok {
		log.Fatalf("no kernels are named %q", *name)
	}
	emit()
	Generate()
	if err := includeOffsets(flag.Lookup("out").Value.String()); err != nil {
		log.Fatal(err)
	}
}

// includeOffsets adds the header that names the offsets of Go's structs, for
// which avo has no call.
func includeOffsets(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text = bytes.Replace(text, []byte("#include"), []byte("#include \"go_asm.h\"\n#include"), 1)
	return os.WriteFile(path, text, 0o644)
}

// A variant is the instruction set that a kernel's body is being written for.
type variant simd.Kernels

func (v variant) wide() bool { return simd.Kernels(v) == simd.AVX512 }

// label keeps the labels of a kernel's variants apart.
func (v variant) label(name string) LabelRef {
	return LabelRef(simd.Kernels(v).String() + "_" + name)
}

func mark(l LabelRef) { Label(string(l)) }

// active is simd's own record of the kernels in use.
var active = Mem{Symbol: Symbol{Name: "·active"}, Base: reg.StaticBase}

// variants emits body once for each instruction set, chosen by the byte at
// level, and a jump to the Go function twin for any other CPU.
func variants(level Mem, twin string, body func(variant)) {
	for _, k := range []simd.Kernels{simd.AVX512, simd.AVX2} {
		v := variant(k)
		CMPB(level, U8(k))
		JNE(v.label("absent"))
		body(v)
		mark(v.label("absent"))
	}
	tailCall(twin)
}

// tailCall hands the arguments to a Go function of the same signature. The
// kernel must have no frame.
func tailCall(name string) {
	target := Mem{Symbol: Symbol{Name: "·" + name}, Base: reg.StaticBase}
	Instruction(&ir.Instruction{Opcode: "JMP", Operands: []Op{target}, IsTerminal: true})
}

func leave() {
	VZEROUPPER()
	RET()
}

func param(name string) reg.GPVirtual {
	r := GP64()
	Load(Param(name), r)
	return r
}

// paramAt returns where a parameter is, or the first word of a slice.
func paramAt(name string) Mem {
	basic, err := Param(name).Resolve()
	if err != nil {
		if basic, err = Param(name).Base().Resolve(); err != nil {
			log.Fatal(err)
		}
	}
	return basic.Addr
}

func constant(x int64) reg.GPVirtual {
	r := GP64()
	if uint64(x) <= math.MaxUint32 {
		MOVL(U32(x), r.As32())
	} else {
		MOVQ(I64(x), r)
	}
	return r
}

// inMemory returns a constant as an operand, which spares the instruction that would
// put it in a register.
func inMemory(x uint64) Mem {
	if _, ok := constants[x]; !ok {
		constants[x] = ConstData(fmt.Sprintf("const%x", x), U64(x))
	}
	return constants[x]
}

var constants = map[uint64]Mem{}

func copyOf(x Op) reg.GPVirtual {
	r := GP64()
	MOVQ(x, r)
	return r
}

func zero() reg.GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func at(base reg.Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, scale uint8, offset int) Mem {
	return Mem{Base: base, Index: index, Scale: scale, Disp: offset}
}

// broadcast fills a vector with the 64 bits of x.
func (v variant) broadcast(x reg.Register) reg.VecVirtual {
	if v.wide() {
		z := ZMM()
		VPBROADCASTQ(x, z)
		return z
	}
	y := YMM()
	VMOVQ(x, y.AsX())
	VPBROADCASTQ(y.AsX(), y)
	return y
}
