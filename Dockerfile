# Any image with Node 24 and npm on its PATH will do.
ARG BASE=docker.io/library/node:24-slim

FROM ${BASE} AS build
WORKDIR /build
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts/build.js scripts/
COPY src src
RUN npm run build

# The bundle holds its dependencies, so the image needs no node_modules. It writes no file, so its root can be read-only.
FROM ${BASE}
LABEL org.opencontainers.image.title="kubehold" \
      org.opencontainers.image.description="Deletion safety for Kubernetes"
COPY --from=build /build/package.json /opt/kubehold/
COPY --from=build /build/dist /opt/kubehold/dist
RUN ln -s /opt/kubehold/dist/kubehold.js /usr/local/bin/kubehold
ENV NODE_ENV=production
# A number, because the kubelet cannot check runAsNonRoot against a name.
USER 1000:1000
EXPOSE 8443 8080
ENTRYPOINT ["kubehold"]
CMD ["serve"]
