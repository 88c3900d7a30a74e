# Put POSTGRES_PASSWORD, in letters and digits, in a file named .env. Then: docker compose up
x-errpara: &errpara
  build: .
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://errpara:${POSTGRES_PASSWORD:?set it in .env}@postgres/errpara
    REDIS_URL: redis://redis:6379/0
    ERRPARA_PUBLIC_URL: ${ERRPARA_PUBLIC_URL:-http://127.0.0.1:8000}
  volumes:
    - home:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *errpara
    command: errpara serve --host 0.0.0.0
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"
      interval: 15s
      start_period: 2m

  worker:
    <<: *errpara
    command: errpara worker

  beat:
    <<: *errpara
    command: errpara beat

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: errpara
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username errpara
      interval: 5s

  # It holds only wake-up messages, so it needs no volume.
  redis:
    image: redis:7
    restart: unless-stopped
    healthcheck:
      test: redis-cli ping
      interval: 5s

volumes:
  home:
  postgres:
