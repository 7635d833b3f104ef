# One setting for every target, so that each package is compiled once.
export CGO_ENABLED = 0

WITH           := deploy/scripts/with-tools
CONTROLLER_GEN := .tools/controller-gen-v0.21.0/controller-gen

IMAGE   ?= terrahook:local
BUILDER ?= $(if $(shell command -v buildah),buildah,docker)

.PHONY: build demo test generate verify image e2e-up e2e e2e-down record-requests

build:
	go build -o bin/ ./cmd/terrahook ./cmd/tfrun ./cmd/kubectl-tf

demo: build
	$(WITH) tofu -- bin/kubectl-tf run -f testdata/demo/terraform.yaml --source testdata/demo --state-dir .demo --yes

# RACE=1 adds the race detector, which needs cgo.
test:
	$(if $(RACE),CGO_ENABLED=1) $(WITH) go test $(if $(RACE),-race) $(TESTFLAGS) ./...

generate: $(CONTROLLER_GEN)
	$(CONTROLLER_GEN) crd paths=./api/... output:crd:dir=deploy/crd

$(CONTROLLER_GEN):
	GOBIN="$(CURDIR)/$(@D)" go install sigs.k8s.io/controller-tools/cmd/$(subst -v,@v,$(notdir $(@D)))
