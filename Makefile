PYTHON ?= python3
VENV ?= .venv
# A fork to test in place of Whoosh: whoosh-reloaded or whoosh3.
FORK ?=

BIN := $(VENV)/bin
DEMO := build/example

.PHONY: demo test lint clean

demo: $(VENV)/.demo
	$(BIN)/hypergeo index $(DEMO) example_index/*.jsonl
	$(BIN)/hypergeo search $(DEMO) trekking --compare --limit 5
	$(BIN)/hypergeo similar $(DEMO) --id gr-001 --limit 5
	$(BIN)/hypergeo map $(DEMO) -o build/map.html --text --shade-by topic --title "Greece, Spain and Germany"

test: $(VENV)/.dev
	$(BIN)/pytest -q -n auto

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf .venv* build

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[files]'
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[dev]'
ifneq ($(FORK),)
	$(BIN)/pip uninstall -q -y Whoosh
	$(BIN)/pip install -q --force-reinstall $(FORK)
endif
	touch $@
