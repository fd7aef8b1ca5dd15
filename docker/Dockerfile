# n8n with this package. Build it from the root of the checkout: docker build -f docker/Dockerfile .
ARG N8N_VERSION=2.45.5

FROM node:24-slim AS pack
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --no-audit --no-fund
COPY . .
RUN npm run tarball

FROM node:24-slim AS install
WORKDIR /opt/tool-guard
# A tarball holds no lock file, so its dependencies come from the checkout's.
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --omit=peer --ignore-scripts --no-audit --no-fund
COPY --from=pack /source/n8n-nodes-tool-guard-*.tgz package.tgz
RUN tar -xzf package.tgz && mv package node_modules/n8n-nodes-tool-guard
RUN chmod +x node_modules/n8n-nodes-tool-guard/dist/cli/main.js && mkdir -p node_modules/.bin
RUN ln -s ../n8n-nodes-tool-guard/dist/cli/main.js node_modules/.bin/tool-guard

# The package stays out of n8n's home folder, where a volume would hide it or keep an old copy.
FROM n8nio/n8n:${N8N_VERSION}
COPY --from=install /opt/tool-guard/node_modules /opt/tool-guard/node_modules
COPY --chown=node:node docker/link.sh docker/importTemplates.mjs docker/selfCheck.mjs /opt/tool-guard/
ENV N8N_UNVERIFIED_PACKAGES_ENABLED=true
ENV PATH=${PATH}:/opt/tool-guard/node_modules/.bin
ENTRYPOINT ["tini", "--", "sh", "/opt/tool-guard/link.sh", "/docker-entrypoint.sh"]
