FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY pyproject.toml uv.lock README.md LICENSE ./
COPY backend backend
COPY label_config label_config
COPY plugins plugins
RUN UV_PROJECT_ENVIRONMENT=/opt/rulemill uv sync --frozen --no-dev --no-editable --extra postgres --compile-bytecode

FROM python:3.12-slim
RUN useradd --create-home --uid 1001 rulemill && install -d -o rulemill /home/rulemill/.cache /home/rulemill/.local/share/rulemill
COPY --from=build /opt/rulemill /opt/rulemill
# The package is read-only for this user, so compiled kernels go beside the encoder.
ENV PATH=/opt/rulemill/bin:$PATH NUMBA_CACHE_DIR=/home/rulemill/.cache/numba
USER rulemill
VOLUME /home/rulemill/.local/share/rulemill
EXPOSE 9090
CMD ["rulemill", "serve", "--host", "0.0.0.0"]
