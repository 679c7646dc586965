FROM node:22-bookworm-slim AS page
WORKDIR /source/frontend
COPY frontend/package.json frontend/package-lock.json ./
RUN npm ci --no-audit --no-fund
COPY frontend/ ./
RUN npm run build

FROM python:3.12-slim-bookworm AS install
WORKDIR /source
COPY . .
COPY --from=page /source/memorytalk/server/page memorytalk/server/page
# This stage has no Node, so the build hook must find the page newer than its sources.
RUN mkdir frontend/node_modules \
 && touch frontend/node_modules/.package-lock.json memorytalk/server/page/index.html \
 && python -m venv /opt/memory.talk \
 && /opt/memory.talk/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.12-slim-bookworm
RUN apt-get update \
 && apt-get install -y --no-install-recommends git openssh-client tini tmux \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 1000 --shell /bin/bash memorytalk
COPY --from=install /opt/memory.talk /opt/memory.talk
ENV PATH=/opt/memory.talk/bin:/home/memorytalk/.local/bin:$PATH LANG=C.UTF-8
USER memorytalk
WORKDIR /home/memorytalk
VOLUME /home/memorytalk
EXPOSE 8000
HEALTHCHECK --start-period=60s --timeout=15s CMD ["memory.talk", "server", "status"]
ENTRYPOINT ["tini", "--"]
CMD ["memory.talk", "server", "daemon", "--host", "0.0.0.0", "--port", "8000"]
