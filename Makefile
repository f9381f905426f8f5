GOLANGCI_LINT := v2.15.0
TOOLS := $(CURDIR)/.tools
PYTHON := $(TOOLS)/venv/bin

.PHONY: build test lint interop bench fuzz clean

build:
	go build -o bin/tributary ./cmd/tributary

test:
	go test ./...

lint: $(TOOLS)/golangci-lint $(PYTHON)/installed
	$(TOOLS)/golangci-lint run
	$(PYTHON)/ruff check .
	$(PYTHON)/ruff format --check .
	$(PYTHON)/mypy

# Needs PostgreSQL's server programs; .ci/run shows how to get them.
interop: build $(PYTHON)/installed
	$(PYTHON)/pytest interop

bench:
	go test ./benchmarks -run '^$$' -bench . -benchtime 1x -timeout 30m

FUZZTIME ?= 30s
fuzz:
	@grep -rEo --include='*_test.go' '^func Fuzz\w+' . | sed -E 's|/[^/]*:func | |' | \
	while read -r package target; do \
		go test $$package -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) || exit 1; \
	done

$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT)

$(PYTHON)/installed: interop/requirements.txt
	python3 -m venv $(TOOLS)/venv
	$(PYTHON)/pip install --quiet --disable-pip-version-check -r $<
	touch $@

clean:
	rm -rf bin $(TOOLS)
