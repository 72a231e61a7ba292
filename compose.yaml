# The site on PostgreSQL, Redis and Celery. Settings come from .env; see docs/installing.md.
x-app: &app
  build: .
  restart: unless-stopped
  env_file: .env
  environment: &environment
    DATABASE_URL: postgres://papers:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres/papers
    REDIS_URL: redis://redis:6379/0
    SECRET_KEY: ${SECRET_KEY:?set SECRET_KEY in .env}
    DIGEST_DATA_DIR: /data
  # Only the downloaded model, any daily backups and, without EMAIL_URL, the local mailbox.
  volumes: ["data:/data"]
  depends_on:
    setup: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-check: &check
  interval: 60s
  timeout: 30s
  start_period: 120s

services:
  setup:
    <<: *app
    restart: "no"
    command: inbox-papers setup
    depends_on:
      postgres: {condition: service_healthy}
  web:
    <<: *app
    command: gunicorn digest.wsgi --bind 0.0.0.0:8000 --threads 8
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *check
      # Not /healthz: a proxy that drops unhealthy containers would take the Resume button away.
      test: python -c "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/robots.txt')"
  beat:
    <<: *app
    command: celery --app digest.celery beat
    healthcheck: {<<: *check, test: inbox-papers health beat}
  fetch:
    <<: *app
    command: celery --app digest.celery worker --queues fetch --pool solo --hostname fetch@%h --without-gossip --without-mingle
    healthcheck: {<<: *check, test: inbox-papers health fetch}
  rank: &rank
    <<: *app
    # CUDA does not survive a fork, so this worker must stay on the solo pool.
    command: celery --app digest.celery worker --queues rank --pool solo --hostname rank@%h --without-gossip --without-mingle
    healthcheck: {<<: *check, test: inbox-papers health rank}
  mail:
    <<: *app
    command: celery --app digest.celery worker --queues mail --concurrency 2 --hostname mail@%h --without-gossip --without-mingle
    stop_grace_period: 90s
    healthcheck: {<<: *check, test: inbox-papers health mail}

  # In place of rank: docker compose --profile gpu up --detach --scale rank=0
  rank-gpu:
    <<: *rank
    profiles: [gpu]
    build: {context: ., args: {TORCH: cuda}}
    environment: {<<: *environment, DIGEST_DEVICE: cuda}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
  # With EMAIL_URL=smtp://mailpit:1025, it catches all mail and shows it on port 8025.
  mailpit:
    image: axllent/mailpit:v1.27
    profiles: [mailpit]
    restart: unless-stopped
    ports: ["127.0.0.1:8025:8025"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: papers
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username papers
      interval: 5s
      retries: 12
  redis:
    image: redis:7
    restart: unless-stopped
    # The queue only wakes workers, so nothing in it is worth saving.
    command: redis-server --save "" --maxmemory-policy noeviction
    healthcheck:
      test: redis-cli ping
      interval: 5s

volumes:
  data:
  postgres:
