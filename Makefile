# Needs only Python 3.11+, make and git. uv is installed into .tools, and everything else into .venv.
PYTHON ?= python3
UV := .tools/bin/uv
RUN := PATH="$(CURDIR)/.tools/bin:$$PATH" $(UV) run --frozen --python $(PYTHON)

.PHONY: demo test lint up

demo: $(UV)
	$(RUN) --no-dev rulemill demo $(if $(FILE),"$(FILE)")

test: $(UV)
	$(RUN) pytest

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

up: .env
	docker compose up --build --detach --wait
	@echo "Label Studio is at http://localhost:8080. Log in as admin@example.com, with STUDIO_PASSWORD from .env."

.env:
	umask 077; for name in STUDIO_PASSWORD STUDIO_TOKEN BACKEND_PASSWORD REDIS_PASSWORD POSTGRES_PASSWORD; do \
		echo "$$name=$$(od -An -N20 -tx1 /dev/urandom | tr -d ' \n')"; done > $@

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
