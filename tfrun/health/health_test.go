package health

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
)

func output(name, ctyType, value string) job.Output {
	return job.Output{Name: name, Type: json.RawMessage(ctyType), Value: []byte(value)}
}

func TestATCPAddressIsTakenAsHostAndPort(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "[::1]"} {
		t.Run(host, func(t *testing.T) {
			listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", host+":0")
			if err != nil {
				t.Skipf("SKIPPED: this machine can't listen on %s: %v", host, err)
			}
			defer listener.Close()
			port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
			outputs := []job.Output{output("db", `["object",{}]`, `{"host":"`+host+`","port":`+port+`}`)}
			checks := []api.HealthCheck{
				{Name: "literal", Type: api.CheckTCP, Address: host + ":" + port},
				{Name: "nested", Type: api.CheckTCP, Address: "{{ .db.host }}:{{ .DB.port }}"},
			}
			if err := Check(t.Context(), checks, outputs, map[string]string{"DB": "db"}); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAFailureShowsTheTemplateAndNoValue(t *testing.T) {
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	failing := httptest.NewServer(http.NotFoundHandler())
	defer failing.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	outputs := []job.Output{
		output("untrusted", `"string"`, untrusted.URL), output("failing", `"string"`, failing.URL),
		output("closed", `"string"`, closed.Listener.Addr().String()),
	}
	cases := map[string]api.HealthCheck{
		"404 Not Found":               {URL: "{{ .failing }}"},
		"certificate is not trusted":  {URL: "{{ .untrusted }}"},
		"connection refused":          {Address: "{{ .closed }}"},
		"is not host:port":            {Address: "{{ .failing }}"},
		"from 1 to 65535":             {Address: "db:99999"},
		"starts with http://":         {URL: "{{ .closed }}"},
		`"nope" not found`:            {URL: "{{ .nope }}"},
		"does not fit the outputs":    {URL: "{{ range .failing }}{{ end }}"},
		"does not fit the outputs; t": {URL: `http://{{ index . "no-such" }}`},
	}
	var checks []api.HealthCheck
	for cause, check := range cases {
		check.Name, check.Type, check.Timeout = strconv.Itoa(len(checks)), api.CheckHTTP, "1s"
		if check.URL == "" {
			check.Type = api.CheckTCP
		}
		checks, cases[cause] = append(checks, check), check
	}
	err := Check(t.Context(), checks, outputs, nil)
	if err == nil || strings.Contains(err.Error(), "127.0.0.1") {
		t.Fatalf("got %v", err)
	}
	lines := strings.Split(err.Error(), "\n")
	for cause, check := range cases {
		if index, _ := strconv.Atoi(check.Name); !strings.Contains(lines[index], check.Target()) || !strings.Contains(lines[index], cause) {
			t.Errorf("got %s, want %s", lines[index], cause)
		}
	}
}
