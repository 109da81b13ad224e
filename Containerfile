# podman build --tag localhost/fairway:0.1.0 .
ARG BUILDER=rust:1.95-trixie
ARG GO=golang:1.25-trixie
ARG BASE=debian:trixie-slim

FROM $BUILDER AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package fairway

FROM $GO AS tools
ENV CGO_ENABLED=0 GOBIN=/tools
RUN go install -ldflags=-X=helm.sh/helm/v3/internal/version.version=v3.19.0 helm.sh/helm/v3/cmd/helm@v3.19.0 \
    && go install sigs.k8s.io/kustomize/kustomize/v5@v5.8.1

FROM $BASE
# Delivery runs git, and ssh refuses to run for a user without a name.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client \
    && rm -rf /var/lib/apt/lists \
    && echo 'fairway:x:65532:65532::/tmp:/bin/sh' >> /etc/passwd
COPY --from=build /source/target/release/fairway /usr/bin/fairway
COPY --from=tools /tools/ /usr/bin/
USER 65532:65532
ENTRYPOINT ["/usr/bin/fairway"]
