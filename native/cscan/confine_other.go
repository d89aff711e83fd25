//go:build !linux && !darwin

package cscan

import (
	"context"

	"github.com/uirjit/uirjit/native/internal/toolchain"
)

func scanConfined(context.Context, request) (*Report, error) {
	return nil, toolchain.Errorf("checking the rules for C needs Linux or macOS")
}
