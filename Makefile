GOLANGCI_LINT := v2.15.0
TOOLS := $(CURDIR)/.tools
PYTHON := $(TOOLS)/venv/bin
CONDA = micromamba create --yes --quiet --prefix $(@D) --override-channels --channel conda-forge
TRINO := 434
PEERS := sqlglot sqlglot-30.17 sqlglotc openlineage-sql acryl-datahub collate-sqllineage
SERVERS := trino seaweed azurite opa spark focus venv-airflow venv-fakesnow venv-openmetadata venv-zetasql

.PHONY: build test lint tools interop bench bench-lineage bench-contracts bench-metrics fuzz micromamba clean

build:
	go build -o bin/tributary ./cmd/tributary

test:
	go test -timeout 30m ./...

lint: $(TOOLS)/venv-airflow/installed $(TOOLS)/golangci-lint $(PYTHON)/installed
	$(TOOLS)/golangci-lint run
	$(PYTHON)/ruff check .
	$(PYTHON)/ruff format --check .
	$(PYTHON)/mypy
	$(TOOLS)/venv-airflow/bin/mypy deploy

tools: $(PYTHON)/installed $(TOOLS)/fake-gcs-server $(SERVERS:%=$(TOOLS)/%/installed)

# Needs micromamba, npm, and the system packages that .ci/run installs.
interop: build tools
	$(PYTHON)/pytest interop
	PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(TOOLS)/venv-openmetadata/bin/pytest interop/test_openmetadata.py

bench:
	go test ./benchmarks -run '^$$' -bench . -benchtime 1x -timeout 60m

bench-lineage: build $(PEERS:%=$(TOOLS)/peers/%/installed)
	python3 benchmarks/lineage_peers.py

bench-contracts: build $(TOOLS)/peers/datacontract-cli/installed $(TOOLS)/peers/datacontract-duckdb/installed $(PYTHON)/installed
	$(PYTHON)/python benchmarks/verify_peer.py
	python3 benchmarks/contract_peers.py

bench-metrics: $(TOOLS)/peers/metricflow/installed
	go test ./benchmarks/compiler -run '^$$' -bench .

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

$(TOOLS)/trino/installed: | micromamba
	$(CONDA) trino-server=$(TRINO)
	touch $@

$(TOOLS)/opa/installed: | micromamba
	$(CONDA) opa=1.17.0
	touch $@

$(TOOLS)/spark/installed:
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --no-compile pyspark==4.1.2
	mvn --quiet dependency:copy -Dartifact=org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.11.0 -DoutputDirectory=$(@D)/iceberg
	touch $@

$(TOOLS)/fake-gcs-server:
	GOBIN=$(TOOLS) go install github.com/fsouza/fake-gcs-server@v1.56.1

$(TOOLS)/azurite/installed:
	npm install --silent --prefix $(@D) azurite@3.35.0
	touch $@

$(TOOLS)/seaweed/installed: | micromamba
	$(CONDA) seaweedfs=4.18
	touch $@

# The validator needs a newer Python than the rest.
$(TOOLS)/focus/installed: interop/requirements-focus.txt | micromamba
	$(CONDA) python=3.12 pip
	$(@D)/bin/pip install --quiet --disable-pip-version-check --root-user-action ignore -r $<
	touch $@

micromamba:
	@command -v micromamba >/dev/null || { \
		echo "The interop tests install Trino and Python from conda-forge. Put micromamba on the PATH." >&2; \
		exit 1; }

# fakesnow pins its own sqlglot, and ZetaSQL its protobuf.
$(TOOLS)/venv-fakesnow/installed $(TOOLS)/venv-zetasql/installed: $(TOOLS)/venv-%/installed: interop/requirements-%.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

# OpenMetadata's client pins versions that clash with the rest.
$(TOOLS)/venv-openmetadata/installed: interop/requirements-openmetadata.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --no-deps -r $<
	touch $@

$(TOOLS)/venv-airflow/installed: interop/requirements-airflow.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

$(TOOLS)/peers/%/installed: benchmarks/requirements.txt
	python3 -m venv $(@D)
	grep '# $*$$' $< | $(@D)/bin/pip install --quiet --disable-pip-version-check -r /dev/stdin
	touch $@

clean:
	rm -rf bin $(TOOLS)
