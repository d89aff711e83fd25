package cgen

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// The helper files hold one definition a paragraph. In the vector files, $ stands for the number of lanes.
var (
	//go:embed helpers/scalar.c.txt
	scalarHelpers string
	//go:embed helpers/vector.c.txt
	vectorHelpers string
	//go:embed helpers/vector_math.c.txt
	vectorMathHelpers string
	//go:embed helpers/block_sum.c.txt
	blockSumHelper string
	//go:embed helpers/prelude.c.txt
	tunedPrelude string
)

var comment = regexp.MustCompile(`(?s) */\*.*?\*/\n?`)

// helpers gives each helper's definition by the first helper name in it.
var helpers = sync.OnceValue(func() map[string]string {
	all := scalarHelpers
	for _, lanes := range []int{4, 8, 16} {
		all += "\n" + strings.ReplaceAll(vectorHelpers+"\n"+vectorMathHelpers+"\n"+blockSumHelper, "$", strconv.Itoa(lanes))
	}
	definedName := regexp.MustCompile(`(uir_\w+)\(|typedef \w+ (\w+)`)
	definitions := map[string]string{}
	for paragraph := range strings.SplitSeq(comment.ReplaceAllString(all, ""), "\n\n") {
		if match := definedName.FindStringSubmatch(paragraph); match != nil {
			definitions[match[1]+match[2]] = strings.TrimSpace(paragraph) + "\n"
		}
	}
	return definitions
})

// helpersFor returns the helpers that code needs, each after those that it needs in turn.
func helpersFor(code string) string {
	var text strings.Builder
	seen := map[string]bool{}
	var add func(code string)
	add = func(code string) {
		for word := range strings.FieldsFuncSeq(code, notInName) {
			if definition := helpers()[word]; definition != "" && !seen[word] {
				seen[word] = true
				add(definition)
				text.WriteString(definition)
			}
		}
	}
	add(code)
	if text.Len() > 0 {
		text.WriteByte('\n')
	}
	return text.String()
}

func notInName(c rune) bool {
	return !(c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z')
}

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
