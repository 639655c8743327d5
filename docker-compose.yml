# The whole stack on one machine. It has no built-in secrets: see "Docker Compose" in docs/operations.md.
name: orienteer

x-orienteer: &orienteer
  build:
    context: .
    dockerfile: deploy/Dockerfile
  environment:
    ORIENTEER_DATABASE_URL: postgresql://orienteer:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres:5432/orienteer
    ORIENTEER_BROKER_URL: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}@redis:6379/0
    ORIENTEER_API_KEY: ${ORIENTEER_API_KEY:?set ORIENTEER_API_KEY in .env}
    ORIENTEER_PUBLIC_URL: ${ORIENTEER_PUBLIC_URL:-}
    ORIENTEER_WEBHOOK_ALLOW: ${ORIENTEER_WEBHOOK_ALLOW:-}
  volumes:
    - storage:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy
  init: true
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 30s

services:
  api:
    <<: *orienteer
    command: [api, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *orienteer
    command: [worker]
    healthcheck:
      test: [CMD, orienteer, worker, --check]
      interval: 30s
      start_period: 60s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: orienteer
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, orienteer]
      interval: 5s
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s
    restart: unless-stopped

volumes:
  storage:
  postgres:
  redis:
