# Untested: no test builds or runs this image. From the project's root:
#
#   docker build -f deploy/Dockerfile -t pathcast .
#   docker run -p 8080:8080 -p 3478:3478 -p 3478:3478/udp pathcast
#
# A group's host is a peer too, and so needs the machine's own addresses:
#
#   docker run --network host -v club:/data pathcast host --data /data/club --listen :8080

FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make install && mkdir /data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /go/bin/pathcast /pathcast
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
# Certificates, and a group, are kept here.
ENV XDG_CONFIG_HOME=/data
VOLUME /data
EXPOSE 8080 3478 3478/udp
ENTRYPOINT ["/pathcast"]
CMD ["serve", "--listen", ":8080"]
