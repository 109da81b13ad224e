# podman build --tag localhost/fairway:0.1.0 .
ARG BUILDER=rust:1.95-trixie
ARG BASE=debian:trixie-slim

FROM $BUILDER AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package fairway

FROM $BASE
# Delivery runs git, and ssh refuses to run for a user without a name.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client \
    && rm -rf /var/lib/apt/lists \
    && echo 'fairway:x:65532:65532::/tmp:/bin/sh' >> /etc/passwd
COPY --from=build /source/target/release/fairway /usr/bin/fairway
USER 65532:65532
ENTRYPOINT ["/usr/bin/fairway"]
