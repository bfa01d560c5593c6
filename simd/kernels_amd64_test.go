//go:build !purego

package simd

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

func TestFeatureNeedsBothWitnesses(t *testing.T) {
	everything := func(...cpuid.FeatureID) bool { return true }
	noAVX2 := func(ids ...cpuid.FeatureID) bool { return !slices.Contains(ids, cpuid.AVX2) }
	if got := available(noAVX2); !slices.Equal(got, []Kernels{Go}) {
		t.Errorf("a CPU without AVX2 is offered %v", got)
	}
	defer func(had bool) { cpu.X86.HasAVX512F = had }(cpu.X86.HasAVX512F)
	cpu.X86.HasAVX512F = false
	if got := available(everything); slices.Contains(got, AVX512) {
		t.Errorf("a system that has not enabled AVX-512 is offered %v", got)
	}
}

func TestGODEBUGIsObeyed(t *testing.T) {
	if os.Getenv("SIMD_PRINT_LEVEL") != "" {
		os.Stdout.WriteString(Level().String() + "\n")
		return
	}
	for setting, want := range map[string]Kernels{"cpu.avx2=off": Go, "cpu.avx512f=off": min(Level(), AVX2)} {
		child := exec.Command(os.Args[0], "-test.run=^TestGODEBUGIsObeyed$")
		child.Env = append(os.Environ(), "SIMD_PRINT_LEVEL=1", "GODEBUG="+setting)
		out, err := child.Output()
		if got, _, _ := strings.Cut(string(out), "\n"); err != nil || got != want.String() {
			t.Errorf("GODEBUG=%s chose %q (%v), want %v", setting, got, err, want)
		}
	}
}
