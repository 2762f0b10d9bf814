# One server and its database, reachable from this machine only. docs/teams.md gives the steps.
services:
  memcourt:
    build: .
    restart: unless-stopped
    environment:
      MEMCOURT_DATABASE: postgres://memcourt:${DATABASE_PASSWORD:?set it to letters and digits}@database/memcourt?sslmode=disable
    ports:
      - 127.0.0.1:7450:7450
    volumes:
      - keys:/keys
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: memcourt
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?set it to letters and digits}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, memcourt]
      interval: 2s
      retries: 30
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  database:
  keys:
