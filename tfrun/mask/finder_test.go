package mask

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Three letters make spellings overlap, nest and share prefixes all the time.
func TestTheFinderAgreesWithAPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	word := func(length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = "ab\xff"[random.IntN(3)]
		}
		return string(letters)
	}
	for range 5000 {
		spellings, text := map[string]bool{}, word(random.IntN(80))
		for range random.IntN(12) {
			spellings[word(1+random.IntN(7))] = true
		}
		got, want := make([]bool, len(text)), make([]bool, len(text))
		for spelling := range spellings {
			for at := range len(text) {
				if strings.HasPrefix(text[at:], spelling) {
					copy(want[at:], slices.Repeat([]bool{true}, len(spelling)))
				}
			}
		}
		for _, found := range newFinder(spellings).find(text) {
			copy(got[found.from:], slices.Repeat([]bool{true}, found.to-found.from))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("in %q, %#v cover\n%v, want\n%v", text, spellings, got, want)
		}
	}
}

func TestLongAndShortValuesAreHiddenTogether(t *testing.T) {
	long := "<" + strings.Repeat("x", longSpelling) + ">"
	var masker Masker
	masker.Add(long)
	masker.Add("x>tail")
	got := masker.Hide("a x>tail\nb " + long + "tail c " + long + "\nx>tail")
	if got = strings.ReplaceAll(got, Placeholder, "*"); got != "a *\nb * c *\n*" {
		t.Errorf("got %.100q", got)
	}
}

func TestAValueAddedAfterTheFirstTextIsHidden(t *testing.T) {
	var masker Masker
	masker.Add("first")
	before := masker.Hide("first second")
	masker.Add("second")
	if after := masker.Hide("first second"); before != Placeholder+" second" || after != Placeholder+" "+Placeholder {
		t.Errorf("got %q, then %q", before, after)
	}
}
