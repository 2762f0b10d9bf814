FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package memcourt

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 memcourt \
    && install --directory --owner memcourt /data /keys
COPY --from=build /source/target/release/memcourt /usr/local/bin/
USER memcourt
ENV MEMCOURT_HOME=/data
EXPOSE 7450
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:7450/readyz"]
ENTRYPOINT ["memcourt"]
CMD ["serve", "--listen", "0.0.0.0:7450", "--log", "--signing-key", "/keys/team.key"]
