PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-fast lint bench campaign examples endurance parts pins definitions

demo: .venv/.has-base
	@$(BIN)/readback demo

test: .venv/.has-test # One more worker than two cores, since many tests wait for other processes.
	$(BIN)/python -m pytest --numprocesses 3 --dist worksteal

test-fast: .venv/.has-test
	$(BIN)/python -m pytest --numprocesses 4 --dist worksteal -p support.fast -m "not slow" -r fE

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.has-bench $(patsubst %,.parts/%/.done,nginx envoy mitmproxy fleet)
	@$(BIN)/python benchmarks/proxy.py
	@$(BIN)/python benchmarks/sizes.py
	@$(BIN)/python benchmarks/notes.py
	@$(BIN)/python benchmarks/replay.py
	@$(BIN)/python benchmarks/calibration.py
	@$(BIN)/python benchmarks/console.py
	@$(BIN)/python benchmarks/fleet.py
	@$(BIN)/python benchmarks/rules.py
	@$(BIN)/python benchmarks/following.py

campaign: .venv/.has-bench $(patsubst %,.parts/%/.done,sekmet medplum hapi)
	@$(BIN)/python benchmarks/campaign $(if $(SEED),--seed $(SEED))

examples: .venv/.has-bench $(patsubst %,.parts/%/.done,hapi examples)
	@$(BIN)/python benchmarks/examples.py $(FLAGS)

endurance: .venv/.has-bench
	@$(BIN)/python benchmarks/endurance $(TRIALS)

# The image's dependencies, with their hashes.
COMPILE = $(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --generate-hashes --no-header --no-annotate
pins: .venv/.has-pins
	$(COMPILE) --extra aws --extra grpc --extra postgres pyproject.toml --output-file deploy/requirements.txt
	echo hatchling | $(COMPILE) - --output-file deploy/build-requirements.txt

# The real programs that some tests need. They take Node 20 or later, Java 17 or later, Maven, Go, micromamba,
# and Debian's or Ubuntu's apt-get.
parts: $(patsubst %,.parts/%/.done,sekmet healthchain mitmproxy fhir-mcp-server medplum hapi keycloak examples types axe frameworks clients ai-sdk instrumented otel-js collector kubernetes monitoring fleet hl7 phoenix)

# The tables in rules/readback_rules/fhir, from HL7's packages. The examples of STU3 and R4 include their definitions.
HL7 = hl7.fhir.r4.examples@4.0.1 hl7.fhir.r5.core@5.0.0 hl7.fhir.r3.examples@3.0.2 hl7.terminology@7.0.1
definitions: .parts/hl7/.done
	$(PYTHON) tools/fhir_definitions.py $(patsubst %,.parts/hl7/%.tgz,$(subst @,-,$(HL7)))

.parts/hl7/.done:
	mkdir -p $(@D) && cd $(@D) && npm pack --silent $(HL7) hl7.fhir.r5.examples@5.0.0
	@touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Readback needs Python 3.11+: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.$(if $(filter base,$*),,[$*])'
	@touch $@

UV = .parts/uv/bin/uv
$(UV): # It installs the parts several times as fast as pip.
	$(PYTHON) -m venv --clear .parts/uv
	.parts/uv/bin/python -m pip install --quiet --disable-pip-version-check 'uv>=0.8'

# These pin libraries of their own, so each gets its own environment.
.parts/%/.done: tests/parts/%.txt | $(UV)
	$(PYTHON) -m venv --clear --without-pip $(@D)
	$(UV) pip install --quiet --python $(@D)/bin/python --requirement $<
	@touch $@

.parts/fhir-mcp-server/.done: tests/parts/fhir-mcp-server.txt | $(UV) .parts/kubernetes/.done
	rm -rf $(@D) && micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --channel conda-forge python=3.12
	$(UV) pip install --quiet --python $(@D)/bin/python --requirement $<
	@touch $@

.parts/%/.done: tests/parts/%/package.json
	mkdir -p $(@D) && cp $< $(@D)
	cd $(@D) && npm install --no-audit --no-fund --ignore-scripts --loglevel=error
	@touch $@

# It is not optimised, since that builds faster.
.parts/collector/.done: $(wildcard tests/parts/collector/*)
	cd $(<D) && CGO_ENABLED=0 go build -buildvcs=false -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w' -o "$(CURDIR)/$(@D)/otelcol"
	@touch $@

MAVEN = mvn --batch-mode --quiet

.parts/hapi/.has-libraries: tests/parts/hapi/pom.xml
	rm -rf $(@D) && mkdir -p $(@D) && cp $< $(@D)
	cd $(@D) && $(MAVEN) dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory=lib
	@touch $@

.parts/hapi/.done: .parts/hapi/.has-libraries $(wildcard tests/parts/hapi/*.java)
	javac -proc:none -classpath '$(@D)/lib/*' -d $(@D)/classes $(filter %.java,$^)
	@touch $@

.parts/keycloak/.done: VERSION = 26.7.3
.parts/keycloak/.done: | .parts/hapi/.has-libraries # Two Mavens must not fill one repository at once.
	rm -rf $(@D) && mkdir -p $(@D)
	cd $(@D) && $(MAVEN) org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
	  -Dartifact=org.keycloak:keycloak-quarkus-dist:$(VERSION):zip -DoutputDirectory=.
	cd $(@D) && jar --extract --file *.zip && mv keycloak-$(VERSION) home && rm *.zip
	@touch $@

.parts/kubernetes/.done: | .parts/fleet/.done # Nor may two micromambas fill one cache.
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --channel conda-forge \
	  'kubernetes-helm=4' 'kubernetes-server=1.34' 'kubernetes-client=1.34' etcd docker-compose
	@touch $@

.parts/fleet/.done:
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --override-channels --channel conda-forge \
	  'redis-server=8' 'postgresql=18'
	@touch $@

# Unpacked, and not installed, so that no service starts.
.parts/monitoring/.done: DEBS = prometheus prometheus-alertmanager
.parts/nginx/.done: DEBS = nginx
.parts/monitoring/.done .parts/nginx/.done:
	mkdir -p $(@D) && cd $(@D) && apt-get download --quiet=2 $(DEBS)
	cd $(@D) && for package in *.deb; do dpkg-deb --extract $$package . && rm $$package; done
	@touch $@
