# echo "CERTO_POSTGRES_PASSWORD=$(openssl rand -hex 32)" > .env
# docker compose up --detach --build
# docs/deploying.md has the rest.
name: certo

x-password: &password ${CERTO_POSTGRES_PASSWORD:?put a long random one in .env}

x-certo: &certo
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  # Any other setting in .env reaches Certo as it is.
  env_file:
    - path: .env
      required: false
  environment:
    CERTO_DATABASE_URL: postgresql://certo@postgres/certo
    CERTO_PUBLIC_URL: ${CERTO_PUBLIC_URL:-http://localhost:${CERTO_PORT:-8000}}
    CERTO_REDIS_URL: redis://redis:6379/0
    PGPASSWORD: *password
  volumes:
    - data:/data
    - cache:/cache

# The web service makes and upgrades the tables, so the others wait for it.
x-after-web: &after-web
  web:
    condition: service_healthy

services:
  web:
    <<: *certo
    command: certo serve --host 0.0.0.0 --port ${CERTO_PORT:-8000}
    ports:
      - ${CERTO_BIND:-127.0.0.1}:${CERTO_PORT:-8000}:${CERTO_PORT:-8000}
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:${CERTO_PORT:-8000}/health/")
      interval: 10s
      start_period: 5m

  worker:
    <<: *certo
    command: celery --app certo_site worker
    deploy:
      replicas: ${CERTO_WORKERS:-1}
    depends_on: *after-web
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, certo, status, --here]
      interval: 1m
      start_period: 1m

  scheduler:
    <<: *certo
    command: celery --app certo_site beat
    depends_on: *after-web
    healthcheck:
      # It writes this file at every tick.
      test: [CMD-SHELL, 'find "$$CERTO_DATA_DIR" -maxdepth 1 -name "schedule*" -mmin -1 | grep -q .']
      interval: 1m
      start_period: 1m

  redis:
    image: redis:7
    # It holds only calls to wake up, so it needs no volume.
    command: [redis-server, --save, ""]
    user: redis
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 10s

  postgres:
    image: postgres:17
    user: postgres
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: certo
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since while it first sets itself up it answers on its socket and then restarts.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, certo]
      interval: 5s
      start_period: 1m

volumes:
  cache:
  data:
  database:
