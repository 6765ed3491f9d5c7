PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
CORES := $(shell nproc)
# Two more than the cores, since tests of servers and brokers spend much of their time waiting.
WORKERS ?= $(shell expr $(CORES) + 2)
# One thread for each process: PyTorch's idle threads spin, and would starve the others.
PYTEST := OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest \
	--dist loadfile --no-loadscope-reorder --maxprocesses 8

.PHONY: demo test test-quick test-deploy test-cluster lint lint-js wheelhouse benchmarks cluster-benchmarks simulations sample-bundle sample-insights pictures clean

demo: $(VENV)/.runtime
	@$(if $(findstring --chain,$(ARGS)),scripts/debian-packages mosquitto_passwd:mosquitto)
	@$(BIN)/maitre demo $(ARGS)

test: $(VENV)/.development
	@scripts/debian-packages git:git curl:curl chromium-headless-shell:chromium-headless-shell \
		mosquitto_passwd:mosquitto strace:strace
	$(PYTEST) --numprocesses $(WORKERS) $(ARGS)

test-quick: $(VENV)/.development
	$(PYTEST) --numprocesses $(CORES) -m "not slow" $(ARGS)

# It needs root. Where containers cannot boot, their tests say so and are skipped.
test-deploy: $(VENV)/.development
	@scripts/debian-packages debootstrap:debootstrap systemd-nspawn:systemd-container ip:iproute2 \
		qemu-aarch64-static:qemu-user-static ssh:openssh-client curl:curl pgrep:procps openssl:openssl \
		git:git mosquitto_passwd:mosquitto
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile tests/deploy $(ARGS)

# Real Spark and Ray, in a network namespace with nothing but loopback.
test-cluster: $(VENV)/.cluster
	@scripts/debian-packages java:default-jre-headless ip:iproute2 unshare:util-linux hostname:hostname
	OMP_NUM_THREADS=1 scripts/loopback-only $(BIN)/python -m pytest --numprocesses 2 --dist loadfile tests/cluster $(ARGS)

wheelhouse: $(VENV)/.deploy
	$(BIN)/python scripts/build_wheelhouse.py $(ARGS)

lint: $(VENV)/.cluster lint-js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	cd deploy/ansible && PATH="$(abspath $(BIN)):$$PATH" ansible-lint --offline --profile production

lint-js: node_modules/.installed
	npm run --silent lint

# DATA is the folder with the public restaurants' files; see docs/benchmarks.md.
benchmarks: $(VENV)/.development
	@scripts/debian-packages wrk:wrk mosquitto_passwd:mosquitto strace:strace \
		chromium-headless-shell:chromium-headless-shell
	$(BIN)/python -m benchmarks.everything --train
	$(BIN)/python -m benchmarks.serving
	$(BIN)/python -m benchmarks.writer
	$(BIN)/python -m benchmarks.slow_disk
	$(BIN)/python -m benchmarks.restoring
	$(BIN)/python -m benchmarks.learning
	$(BIN)/python -m benchmarks.latency
	$(BIN)/python -m benchmarks.suggestion_cost
	$(BIN)/python -m benchmarks.importing
	$(BIN)/python -m benchmarks.importing_in_service
	$(BIN)/python -m benchmarks.linking
	$(BIN)/python -m benchmarks.finding
	$(BIN)/python -m benchmarks.menu_edits
	$(BIN)/python -m benchmarks.fleet
	$(BIN)/python -m benchmarks.head_office
	$(if $(DATA),$(BIN)/python -m benchmarks.suggestions "$(DATA)" --plot docs/suggestions.png)
	$(if $(DATA),$(BIN)/python -m benchmarks.reviews "$(DATA)")
	$(if $(DATA),$(BIN)/python -m benchmarks.diners "$(DATA)")
	$(BIN)/python -m benchmarks.till_to_board
	$(BIN)/python -m benchmarks.board_memory
	$(BIN)/python -m benchmarks.busy_night

cluster-benchmarks: $(VENV)/.cluster
	@scripts/debian-packages java:default-jre-headless ip:iproute2 unshare:util-linux hostname:hostname
	scripts/loopback-only $(BIN)/python -m benchmarks.cluster $(if $(DATA),--files "$(DATA)") $(ARGS)

simulations: $(VENV)/.development
	$(BIN)/python -m benchmarks.ordering --set tuning --set held-out
	$(BIN)/python -m benchmarks.ordering_settings --plot docs/learning-curves.png
	$(BIN)/python -m benchmarks.drive_thru --set tuning --set held-out
	$(BIN)/python -m benchmarks.logged_policies --set tuning --set held-out --seeds 20
	$(BIN)/python -m benchmarks.adapting
	$(BIN)/python -m benchmarks.warm_start --set held-out
	$(BIN)/python -m benchmarks.ordering_http
	$(BIN)/python -m benchmarks.verdicts
	$(BIN)/python -m benchmarks.verdicts mix --held-out
	$(BIN)/python -m benchmarks.verdicts board
	$(BIN)/python -m benchmarks.verdicts wait
	$(BIN)/python -m benchmarks.pooling
	$(BIN)/python -m benchmarks.chain_verdicts
	$(BIN)/python -m benchmarks.context_effects

sample-bundle: $(VENV)/.development
	$(BIN)/python scripts/build_sample_bundle.py

sample-insights: $(VENV)/.development
	$(BIN)/python scripts/build_sample_insights.py

pictures: $(VENV)/.development
	@scripts/debian-packages chromium:chromium
	$(BIN)/python scripts/draw_sample_photos.py
	$(BIN)/python scripts/take_screenshot.py

clean:
	rm -rf $(VENV) build dist *.egg-info node_modules

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Maitre needs Python 3.11 or later")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/debian-packages :python3-venv
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.runtime: $(VENV)/.created setup.cfg constraints.txt
	$(INSTALL) .
	@touch $@

$(VENV)/.deploy: $(VENV)/.created setup.cfg constraints.txt
	$(INSTALL) '.[deploy]'
	@touch $@

$(VENV)/.development: $(VENV)/.created setup.cfg constraints.txt
	$(INSTALL) '.[train,insights,deploy,dev]'
	@touch $@ $(VENV)/.runtime $(VENV)/.deploy

$(VENV)/.cluster: $(VENV)/.development
	$(INSTALL) '.[cluster]'
	@touch $@

node_modules/.installed: package.json package-lock.json
	@scripts/debian-packages node:nodejs npm:npm
	npm ci --no-audit --no-fund
	@touch $@
