# From the root of a clone: docker build -f deploy/Dockerfile -t tributary .
# Keep .git in the context: it gives the version, by which Tributary knows to rebuild silver.
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -o /usr/local/bin/tributary ./cmd/tributary

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libstdc++6 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home tributary \
    && install -d -o tributary -m 0750 /workspace
COPY --from=build /usr/local/bin/tributary /usr/local/bin/
USER 10001
WORKDIR /workspace
VOLUME /workspace
EXPOSE 9464
ENTRYPOINT ["tributary"]
CMD ["schedule", "--log-format", "json", "--listen", ":9464"]
