# The same files as scripts/image packs, for those who build with Podman or Docker:
#   podman build --tag localhost/watchbill:0.1.0 .
FROM debian:12 AS build
COPY . /source
RUN /source/scripts/image --tree=/image

FROM scratch
COPY --from=build /image /
USER 65532:65532
ENV PATH=/usr/bin
ENTRYPOINT ["/usr/bin/watchbilld"]
