# From the top of the repository: docker build --file deploy/Dockerfile --tag facteur .
FROM rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --bin facteur && strip target/release/facteur

# The models and the GPU kernels are in the binary, and NVIDIA's runtime mounts the driver.
FROM debian:bookworm-slim
# For an https geocoder or trace collector.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/target/release/facteur /usr/local/bin/
USER 65532:65532
ENV FACTEUR_LISTEN=0.0.0.0:50051 \
    FACTEUR_METRICS_LISTEN=0.0.0.0:9090 \
    FACTEUR_LOG_FORMAT=json \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
EXPOSE 50051 9090
ENTRYPOINT ["facteur"]
CMD ["serve"]
