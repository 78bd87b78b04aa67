# From the repository's root: docker build -f docker/Dockerfile -t schemalog .
FROM node:24-alpine AS build
WORKDIR /source
COPY . .
RUN sh docker/build.sh /opt/schemalog

FROM node:24-alpine
LABEL org.opencontainers.image.title="Schemalog" \
      org.opencontainers.image.description="A schema registry for Kafka" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /opt/schemalog /opt/schemalog
RUN ln -s /opt/schemalog/dist/cli/bin/schemalog.js /usr/local/bin/schemalog \
    && install -d -o 1000 -g 0 -m 775 /var/lib/schemalog
ENV NODE_ENV=production
# Without brokers this is the only copy of the schemas, so it must outlast a container that is replaced.
VOLUME /var/lib/schemalog
# Numeric, so that Kubernetes can tell that it is not root.
USER 1000
WORKDIR /var/lib/schemalog
EXPOSE 8081
ENTRYPOINT ["node", "/opt/schemalog/dist/cli/bin/schemalog.js"]
CMD ["serve", "/opt/schemalog/image.properties"]
