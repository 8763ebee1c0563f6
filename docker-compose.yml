# Label Studio, Rulemill, three workers, Redis and PostgreSQL. `make up` writes the secrets to .env and starts them.

x-rulemill: &rulemill
  build: .
  restart: unless-stopped
  init: true
  stop_grace_period: 30s
  environment:
    LABEL_STUDIO_URL: http://label-studio.internal:8080
    LABEL_STUDIO_API_KEY: ${STUDIO_TOKEN:?run make up}
    RULEMILL_LINK_URL: http://localhost:8080
    RULEMILL_BACKEND_URL: http://rulemill.internal:9090
    RULEMILL_SECRET: ${BACKEND_PASSWORD:?run make up}
    RULEMILL_REDIS_URL: redis://:${REDIS_PASSWORD:?run make up}@redis:6379/0
    RULEMILL_DATABASE_URL: postgresql://rulemill:${POSTGRES_PASSWORD:?run make up}@postgres:5432/rulemill
  volumes:
    # Only spares each container its own download of the encoder.
    - cache:/home/rulemill/.cache
  depends_on:
    redis: {condition: service_healthy}
    postgres: {condition: service_healthy}

x-checks: &checks
  interval: 10s
  timeout: 8s
  retries: 6
  start_period: 2m

services:
  label-studio:
    image: heartexlabs/label-studio:1.23.2
    restart: unless-stopped
    environment:
      LABEL_STUDIO_USERNAME: ${STUDIO_EMAIL:-admin@example.com}
      LABEL_STUDIO_PASSWORD: ${STUDIO_PASSWORD:?run make up}
      LABEL_STUDIO_USER_TOKEN: ${STUDIO_TOKEN:?run make up}
      LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN: "true"
      LABEL_STUDIO_DISABLE_SIGNUP_WITHOUT_LINK: "true"
      # The backend has a private address. The second also lets members import from private URLs.
      ML_BLOCK_LOCAL_IP: "false"
      SSRF_PROTECTION_ENABLED: "false"
      COLLECT_ANALYTICS: "false"
      LATEST_VERSION_CHECK: "false"
      SENTRY_DSN: ""
      FRONTEND_SENTRY_DSN: ""
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["label-studio:/label-studio/data"]
    networks:
      default: {aliases: [label-studio.internal]}
    healthcheck:
      <<: *checks
      test: [CMD, python3, -c, "import urllib.request as u; u.urlopen('http://localhost:8080/health')"]

  backend:
    <<: *rulemill
    command: [rulemill, serve, --host, 0.0.0.0, --port, "9090", --no-worker]
    ports: ["127.0.0.1:9090:9090"]
    networks:
      # Label Studio sends no webhooks to a host name without a dot.
      default: {aliases: [rulemill.internal]}
    healthcheck:
      <<: *checks
      test: [CMD, python3, -c, "import urllib.request as u; u.urlopen('http://localhost:9090/health')"]

  worker: &worker
    <<: *rulemill
    command: [rulemill, worker]
    deploy: {replicas: 2}
    healthcheck:
      <<: *checks
      test: [CMD, rulemill, worker, --check]

  # So that a new label never waits for mining or embedding.
  quick-worker:
    <<: *worker
    command: [rulemill, worker, --queue, quick]
    deploy: {replicas: 1}

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # It holds nothing that must last, so it has no volume.
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?run make up}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make up}
    healthcheck:
      <<: *checks
      test: [CMD, redis-cli, -p, "6379", -e, ping]

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: rulemill
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make up}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checks
      test: [CMD, pg_isready, -h, localhost, -p, "5432", -U, rulemill]

volumes:
  cache:
  label-studio:
  postgres:
