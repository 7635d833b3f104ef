package mask

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"terrahook/testdata/cputime"
)

// The values fill a job, and the text is as long as the largest saved plan. Both grow together, so a
// cost of their product would show as 16 times from a quarter to all.
func BenchmarkLimitMask(b *testing.B) {
	for _, shape := range []struct {
		name      string
		valueSize int
	}{{"many-values", 64}, {"large-values", 64 << 10}} {
		for _, quarters := range []int{1, 2, 4} {
			b.Run(fmt.Sprintf("%s/quarters=%d", shape.name, quarters), func(b *testing.B) {
				values := make([]string, quarters<<18/shape.valueSize)
				for i := range values {
					values[i] = strings.Repeat(fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, i))), shape.valueSize/64)
				}
				const line = `      + arn = "arn:aws:ec2:eu-west-1:123456789012:subnet/subnet-0a1b2c3d"` + "\n"
				plan := strings.Repeat(line, quarters<<23/len(line)) + values[0]
				for range cputime.Loop(b) {
					var masker Masker
					for _, value := range values {
						masker.Add(value)
					}
					if !strings.HasSuffix(masker.Hide(plan), line+Placeholder) {
						b.Fatal("the value was not hidden")
					}
				}
			})
		}
	}
}
