package helpers

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEachHelperDeclaresWhatItsCodeMentions(t *testing.T) {
	helperName := regexp.MustCompile(`\b(uir_\w+|[fiu](8|32)x\d+)\b`)
	for name, h := range byName() {
		var mentioned []string
		for _, word := range helperName.FindAllString(h.code, -1) {
			if word != name && !strings.Contains(Prelude, word) && !slices.Contains(mentioned, word) {
				mentioned = append(mentioned, word)
			}
		}
		if !slices.Equal(mentioned, h.needs) {
			t.Errorf("%s declares %v, but mentions %v", name, h.needs, mentioned)
		}
		if !strings.Contains(Link([]string{name}), name) {
			t.Errorf("the code of %s does not define it", name)
		}
	}
}

func TestPortableHelpersNeedNoOthers(t *testing.T) {
	for _, h := range portable {
		if code := Link([]string{h.name}); strings.Contains(code, "__") || strings.Contains(code, "UIR_") {
			t.Errorf("%s is not C11:\n%s", h.name, code)
		}
	}
}

func TestLinkPutsEachHelperOnceAfterItsNeeds(t *testing.T) {
	var defined []string
	for _, match := range regexp.MustCompile(`(?m)^static inline \w+ uir_(\w+)`).FindAllStringSubmatch(Link([]string{"uir_sin", "uir_exp2", "uir_sin"}), -1) {
		defined = append(defined, match[1])
	}
	if want := []string{"floor", "sin", "bitcast_f32", "exp2"}; !slices.Equal(defined, want) {
		t.Errorf("got %v, want %v", defined, want)
	}
}
