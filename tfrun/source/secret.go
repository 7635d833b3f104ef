package source

import (
	"crypto/x509"
	"errors"
	"fmt"
	"strings"

	api "terrahook/api/v1alpha1"
)

// secret is the data of a source's secretRef.
type secret map[string][]byte

// line returns a value without the line end that editors and echo add.
func (s secret) line(key string) string {
	return strings.Trim(string(s[key]), "\r\n")
}

// text returns a value of several lines in the form that OpenSSH insists on, or "".
func (s secret) text(key string) string {
	text := strings.TrimSpace(strings.ReplaceAll(string(s[key]), "\r\n", "\n"))
	if text == "" {
		return ""
	}
	return text + "\n"
}

// certificates returns ca.crt, or "".
func (s secret) certificates() (string, error) {
	text := s.text("ca.crt")
	if text != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(text)) {
		return "", errors.New("ca.crt holds no certificate; give it in PEM form, from -----BEGIN CERTIFICATE-----")
	}
	return text, nil
}

func unusable(ref *api.LocalRef, err error) error {
	return fmt.Errorf("the source's Secret %s can't be used: %w", ref.Name, err)
}

// hide masks credentials in a server's answer, which may quote the request.
func hide(text string, credentials []string) string {
	for _, credential := range credentials {
		if credential != "" {
			text = strings.ReplaceAll(text, credential, "***")
		}
	}
	return text
}
