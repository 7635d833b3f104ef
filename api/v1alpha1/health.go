package v1alpha1

import "text/template"

// HealthCheck is a probe that must pass, once the outputs are published, for the object to be Ready.
// +kubebuilder:validation:XValidation:rule="self.type == 'http' ? has(self.url) && !has(self.address) : has(self.address) && !has(self.url)",message="set url for type http, and address for type tcp"
type HealthCheck struct {
	// The check's name, for messages.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// http passes on a 2xx or 3xx answer to a GET of url. tcp passes if address accepts a connection.
	// +required
	// +kubebuilder:validation:Enum=http;tcp
	Type string `json:"type"`

	// A Go template over the outputs and their renamed keys, such as https://{{ .host }}/healthz.
	// +kubebuilder:validation:MinLength=1
	URL string `json:"url,omitempty"`

	// A Go template over the outputs and their renamed keys, such as {{ .host }}:{{ .port }}.
	// +kubebuilder:validation:MinLength=1
	Address string `json:"address,omitempty"`

	// How long to keep trying. The default is 20s.
	Timeout Duration `json:"timeout,omitempty"`
}

// Values of a HealthCheck's Type.
const (
	CheckHTTP = "http"
	CheckTCP  = "tcp"
)

// Target is the check's url or address, as it is written.
func (c *HealthCheck) Target() string { return c.URL + c.Address }

// Template parses the target. A name that it can't find is an error.
func (c *HealthCheck) Template() (*template.Template, error) {
	return template.New(c.Name).Option("missingkey=error").Parse(c.Target())
}
