# The site on PostgreSQL, Redis and Celery. Settings come from .env; see docs/operating.md.
x-app: &app
  build: .
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://papers:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres/papers
    REDIS_URL: redis://redis:6379/0
    SECRET_KEY: ${SECRET_KEY:?set SECRET_KEY in .env}
    DIGEST_DATA_DIR: /data
  # Only the downloaded model and, without EMAIL_URL, the local mailbox.
  volumes: ["data:/data"]
  depends_on:
    setup: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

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
  beat:
    <<: *app
    command: celery --app digest.celery beat
  fetch:
    <<: *app
    command: celery --app digest.celery worker --queues fetch --pool solo --hostname fetch@%h --without-gossip --without-mingle
  rank:
    <<: *app
    # CUDA does not survive a fork, so this worker must stay on the solo pool.
    command: celery --app digest.celery worker --queues rank --pool solo --hostname rank@%h --without-gossip --without-mingle
  mail:
    <<: *app
    command: celery --app digest.celery worker --queues mail --concurrency 2 --hostname mail@%h --without-gossip --without-mingle
    stop_grace_period: 90s

  postgres:
    image: postgres:17
    restart: unless-stopped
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
