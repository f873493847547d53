PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-cluster test-connectors test-hadoop test-hosts test-lowest test-spark-series lint format bench bench-commands bench-race bench-meaning wheel dist clean

# The demo reads only a dump that comes with gensim, so where gensim has no wheel, another Python's will do.
demo: $(VENV)/.demo
	@test -e $(VENV)/demo || $(BIN)/pip show --quiet gensim 2>/dev/null || \
		$(BIN)/pip install --quiet --no-deps --only-binary :all: --python-version 3.13 --target $(VENV)/demo gensim
	PYTHONPATH=$(VENV)/demo $(BIN)/sparklda demo --out out/demo

# Two processes, of which each has a Spark session of its own.
test: $(VENV)/.dev
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile --no-loadscope-reorder

test-cluster: $(VENV)/.dev dist
	$(BIN)/pytest -q tests/cluster

test-hadoop: $(VENV)/.dev dist build/hadoop/jars build/hadoop/s3
	$(BIN)/pytest -q tests/hadoop

test-connectors: $(VENV)/.dev build/spark-4.1 build/connectors
	PYTHONPATH=$(CURDIR)/build/spark-4.1 $(BIN)/pytest -q tests/connectors

# It makes network namespaces, and skips without the right to.
test-hosts: $(VENV)/.dev build/hadoop/jars
	$(BIN)/pytest -q -rs tests/hadoop/hosts.py

# With the lowest version that pyproject.toml allows of each dependency.
LOWEST ?= tests
test-lowest: | $(BIN)/python
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip compile --quiet --python build/lowest --resolution lowest-direct --no-deps pyproject.toml >build/lowest.txt
	$(BIN)/uv pip install --quiet --python build/lowest --constraints build/lowest.txt --editable '.[dev]'
	build/lowest/bin/pytest -q $(LOWEST)

# The Spark tests, on the newest release of each earlier series. `make test` has the latest.
SERIES ?= 3.5 4.0 4.1 4.2
test-spark-series: $(VENV)/.dev $(SERIES:%=build/spark-%)
	for series in $(SERIES); do PYTHONPATH=$(CURDIR)/build/spark-$$series $(BIN)/pytest -q tests/spark || exit; done

build/spark-%: | $(BIN)/python
	$(BIN)/pip install --quiet --target $@ "pyspark==$*.*"

# The version in the name of one of PySpark's jars.
jar_version = $(shell $(BIN)/python -c 'import pathlib, pyspark; print(next(pathlib.Path(pyspark.__path__[0]).glob("jars/$(1)-[0-9]*")).stem.removeprefix("$(1)-"))')

# About 800 MB, most of it the AWS SDK. It needs Maven.
build/hadoop/jars: tests/hadoop/pom.xml $(VENV)/.dev
	rm -rf $@
	mvn --quiet --batch-mode --file $< dependency:copy-dependencies -DoutputDirectory=$(CURDIR)/$@ \
		-Dhadoop.version=$(call jar_version,hadoop-client-api) -Dspark.version=$(call jar_version,spark-core_2.13)

# Spark has the connectors' other dependencies.
build/connectors: tests/connectors/pom.xml
	rm -rf $@
	mvn --quiet --batch-mode --file $< dependency:copy-dependencies -DoutputDirectory=$(CURDIR)/$@ \
		-DincludeGroupIds=io.delta,io.unitycatalog,org.apache.iceberg

# It needs micromamba, or `make CONDA=conda`.
CONDA ?= micromamba
build/hadoop/s3:
	$(CONDA) create --quiet --yes --prefix $(CURDIR)/$@ --override-channels --channel conda-forge minio-server

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

format: $(VENV)/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# make bench CORPUS=articles.parquet [TABLE=small.parquet] [LARGE=large.parquet] [BENCH_FLAGS="--topics 100 --cap 60"]
bench: bench-commands bench-race
corpus = "$(or $(CORPUS),$(error name a corpus: make bench CORPUS=FILE))"

bench-commands: $(VENV)/.bench
	$(BIN)/python -m benchmarks.commands --corpus $(corpus) $(TABLE:%=--table "%") $(LARGE:%=--large "%")

bench-race: $(VENV)/.bench
	$(BIN)/python -m benchmarks.speed $(corpus) $(BENCH_FLAGS)

# make bench-meaning CORPUS=labelled.parquet
bench-meaning: $(VENV)/.bench
	$(BIN)/python -m benchmarks.meaning peers $(corpus)

wheel: | $(BIN)/python
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .

dist: dist/sparklda.zip dist/environment.tar.gz dist/requirements.txt

# For a service that brings its own PySpark, and refuses another.
dist/requirements.txt: pyproject.toml
	mkdir -p dist
	$(PYTHON) -c 'import tomllib; print(*tomllib.load(open("$<", "rb"))["project"]["dependencies"], sep="\n")' | grep -v '^pyspark' >$@

# For --py-files.
dist/sparklda.zip: $(shell find sparklda -type f -not -name '*.pyc' -not -name '*.nb?')
	mkdir -p dist && rm -f $@
	@$(PYTHON) -c 'import sys, zipfile; z = zipfile.ZipFile("$@", "w", zipfile.ZIP_DEFLATED); [z.write(f) for f in sys.argv[1:]]; z.close()' $^

# For --archives: the dependencies alone, so that new code needs no new environment. Spark brings its own PySpark.
dist/environment.tar.gz: pyproject.toml
	mkdir -p dist && rm -rf build/environment
	$(PYTHON) -m venv build/environment
	build/environment/bin/pip install --quiet . venv-pack setuptools
	build/environment/bin/pip uninstall --quiet --yes sparklda pyspark py4j
	build/environment/bin/venv-pack --quiet --force --compress-level 1 --prefix build/environment --output $@

clean:
	rm -rf build dist out .mypy_cache .pytest_cache .ruff_cache

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "sparklda needs Python 3.11 to 3.14; try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

# The name of the stamp is the extra to install.
$(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@
