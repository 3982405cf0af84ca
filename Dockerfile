# docker build -t laltweb .
# docker run --rm -p 127.0.0.1:8377:8377 -v /my/tokens:/data:ro -v laltweb-cache:/cache laltweb
#
# The log prints a URL with a generated key; -e LALTWEB_API_KEY=... chooses the key instead.
# Add --user "$(id -u)" for data that only you may read.

FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /image/laltweb ./cmd/laltweb
RUN mkdir /image/data && mkdir -m 1777 /image/cache /image/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /image /
USER 65532:65532
# Unlike a folder named by LALTWEB_CACHE_DIR, the user's cache folder is trimmed by default.
ENV LALTWEB_ADDR=0.0.0.0:8377 XDG_CACHE_HOME=/cache
EXPOSE 8377
HEALTHCHECK --interval=30s --timeout=5s CMD ["/laltweb", "health"]
ENTRYPOINT ["/laltweb"]
CMD ["/data"]
