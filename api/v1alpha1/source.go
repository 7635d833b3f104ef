package v1alpha1

// Source is where the module comes from: exactly one of git and inline.
// +kubebuilder:validation:XValidation:rule="[has(self.git), has(self.inline)].exists_one(set, set)",message="set exactly one of git and inline"
type Source struct {
	// A Git repository.
	Git *GitSource `json:"git,omitempty"`

	// The module's files, as file name to content. A name may have folders.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=256
	Inline map[string]string `json:"inline,omitempty"`

	// Time between looks for a new revision, if that should be shorter than spec.interval.
	Interval Duration `json:"interval,omitempty"`
}

// GitSource is a Git repository at some ref.
type GitSource struct {
	// The repository's address: https://, http://, ssh://, git://, or user@host:path.
	// +required
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^((https?|ssh|git)://[^-\s]|[A-Za-z0-9_][A-Za-z0-9._-]*@[A-Za-z0-9\[][^\s/]*:)\S+$`
	// +kubebuilder:validation:XValidation:rule="!self.matches('^[a-z]+://[^/@]*:[^/]*@')",message="must not hold a password"
	URL string `json:"url"`

	// What to check out. The default is the remote's HEAD.
	// +optional
	Ref GitRef `json:"ref,omitzero"`
}

// GitRef picks a commit. If several fields are set, the first of commit, tag and branch counts.
type GitRef struct {
	// A whole commit hash.
	// +kubebuilder:validation:Pattern=`^([0-9a-f]{40}|[0-9a-f]{64})$`
	Commit string `json:"commit,omitempty"`

	// A tag.
	Tag RefName `json:"tag,omitempty"`

	// A branch.
	Branch RefName `json:"branch,omitempty"`
}

// RefName is the name of a Git ref, with none of the characters that Git reads as patterns.
// +kubebuilder:validation:MaxLength=255
// +kubebuilder:validation:Pattern=`^[^\x00-\x20~^:?*\[\\]+$`
type RefName string
