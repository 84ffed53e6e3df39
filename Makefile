PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test test-full fuzz lint docs

# Read the example pictures, and leave their readings and redraws in build/demo.
demo: $(VENV)/.installed
	$(BIN)/derender read examples
	$(BIN)/derender read examples --output build/demo/readings.jsonl
	$(BIN)/derender draw build/demo/readings.jsonl --output build/demo/
	$(BIN)/derender draw build/demo/readings.jsonl --overlay --output build/demo/
	@echo "The readings, SVGs and overlays are in build/demo."

test: lint
	$(BIN)/pytest --numprocesses 2 --quiet

# The tests that need real models, a browser, a cluster or other programs. They install those and skip nothing.
# The models' weights are 0.8 GB.
test-full: $(VENV)/.installed-full $(VENV)/.installed-producers $(VENV)/.installed-consumers
	$(BIN)/pytest --numprocesses 2 --dist loadfile --quiet tests/full/*.py tests/full/page/test_*.py

# Fuzz each of our parsers with atheris: make fuzz FUZZ_SECONDS=60 FUZZ_TARGETS='claim-*'
FUZZ_SECONDS ?= 20
FUZZ_TARGETS ?= *
fuzz: $(VENV)/.installed-fuzz
	set -f; PYTHONPATH=tests $(BIN)/python -m fuzz.run $(FUZZ_SECONDS) $(FUZZ_TARGETS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Remake the parts of the docs that are generated. The tests fail while one is stale.
docs: $(VENV)/.installed-dev
	$(BIN)/python -m derender.pipeline.schema docs
	$(BIN)/python docs/refresh.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "derender needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	$(BIN)/python -m compileall -q src
	touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	$(BIN)/python -m compileall -q src
	touch $@ $(VENV)/.installed

# Skia, which paints the layout network's pictures, is linked to libGL and libEGL.
$(VENV)/.installed-full: $(VENV)/.installed-dev
	$(INSTALL) '.[dev-full]'
	$(BIN)/python -c 'import skia' 2>/dev/null || { $(SUDO) apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive $(SUDO) apt-get install -y -qq --no-install-recommends libegl1 libfontconfig1 libgl1; }
	touch $@

$(VENV)/.installed-fuzz: $(VENV)/.installed-dev
	$(INSTALL) '.[dev-fuzz]'
	touch $@

# The programs that make the tests' PDFs and plots, and a peer. On other systems than Debian's, install them by hand.
$(VENV)/.installed-producers: | $(BIN)/python
	command -v chromium && command -v localc && command -v lodraw && command -v gnuplot && command -v osra && \
		kpsewhich pgfplots.sty booktabs.sty && Rscript -e 'library(ggplot2); library(lattice)' || { $(SUDO) apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive $(SUDO) apt-get install -y -qq --no-install-recommends \
		chromium libreoffice-calc libreoffice-draw texlive-latex-recommended texlive-pictures gnuplot-nox osra \
		r-cran-ggplot2 r-cran-lattice fonts-lato fonts-open-sans fonts-crosextra-carlito fonts-cantarell \
		fonts-linuxlibertine fonts-comic-neue fonts-firacode fonts-ebgaramond; }
	touch $@

# The programs that graphs are written for, and StructVis's renderers. Node.js 20 or later must be there already.
$(VENV)/.installed-consumers: tests/full/consumers/package.json | $(BIN)/python
	command -v chromium && command -v dot && command -v plantuml && command -v yosys || { $(SUDO) apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive $(SUDO) apt-get install -y -qq --no-install-recommends \
		chromium fonts-dejavu-core graphviz plantuml yosys; }
	npm install --prefix tests/full/consumers --loglevel error --no-package-lock --ignore-scripts
	touch $@
