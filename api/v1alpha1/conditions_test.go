package v1alpha1

import (
	"bytes"
	"os"
	"regexp"
	"testing"
)

func TestEveryReasonHasARowInTheManual(t *testing.T) {
	source, _ := os.ReadFile("conditions.go")
	manual, _ := os.ReadFile("../../docs/troubleshooting.md")
	reasons := regexp.MustCompile(`Reason\w+ += "(\w+)"`).FindAllSubmatch(source, -1)
	if rows := bytes.Count(manual, []byte("\n| `")); rows != len(reasons) || rows == 0 {
		t.Errorf("there are %d reasons, and %d rows", len(reasons), rows)
	}
	for _, reason := range reasons {
		if !bytes.Contains(manual, []byte("\n| `"+string(reason[1])+"` |")) {
			t.Errorf("no row for %s", reason[1])
		}
	}
}
