package cgen

import "strings"

// includesFor returns the standard headers that plain code needs.
func includesFor(code string) string {
	var text string
	for _, header := range []struct {
		name  string
		words []string
	}{
		{"math.h", []string{"NAN", "INFINITY"}},
		{"stdbool.h", []string{"bool", "true", "false"}},
		{"stdint.h", []string{"int32_t", "int64_t", "INT32_MIN"}},
		{"string.h", []string{"memcpy"}},
	} {
		for _, word := range header.words {
			if strings.Contains(code, word) {
				text += "#include <" + header.name + ">\n"
				break
			}
		}
	}
	return text
}
