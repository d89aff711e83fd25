package bench

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/uirjit/uirjit/native"
)

// A Machine says where times were taken. Times from machines that differ are not comparable.
type Machine struct {
	CPU       string `json:"cpu"`
	Cores     int    `json:"cores"` // logical CPUs that the process may use
	OS        string `json:"os"`
	Arch      string `json:"arch"`
	GoVersion string `json:"go_version"`
	CC        string `json:"cc"` // the C compiler's name and version, empty if there is none
}

// HostMachine describes this machine. It runs the C compiler to learn its version.
func HostMachine() Machine {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	toolchain, _ := native.FindToolchain(ctx) // whatever needs a compiler says that there is none
	return Machine{
		CPU:       cpuName(),
		Cores:     runtime.NumCPU(),
		OS:        runtime.GOOS,
		Arch:      runtime.GOARCH,
		GoVersion: runtime.Version(),
		CC:        toolchain.Version,
	}
}

// cpuName adds the family and model, since virtual machines give one brand name to many CPUs.
func cpuName() string {
	name := cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), runtime.GOARCH)
	if cpuid.CPU.Family == 0 {
		return name
	}
	return fmt.Sprintf("%s (family %d, model %d)", name, cpuid.CPU.Family, cpuid.CPU.Model)
}

// String gives the machine in one line.
func (m Machine) String() string {
	text := fmt.Sprintf("%s, %d cores, %s/%s", m.CPU, m.Cores, m.OS, m.Arch)
	if m.CC != "" {
		text += ", " + m.CC
	}
	return text
}
