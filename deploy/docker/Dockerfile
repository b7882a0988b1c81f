# From the top of the repository: docker build -f deploy/docker/Dockerfile -t ringmill .
FROM python:3.12-slim-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends g++
COPY . /src
RUN python -m venv /opt/ringmill \
    && /opt/ringmill/bin/pip install --no-cache-dir /src \
    && /opt/ringmill/bin/pip uninstall --yes pip

FROM python:3.12-slim-bookworm
COPY --from=build /opt/ringmill /opt/ringmill
# With this host the service starts only if it is given keys, or told to allow anyone.
ENV PATH=/opt/ringmill/bin:/usr/local/bin:/usr/bin:/bin RINGMILL_HOST=0.0.0.0 RINGMILL_PORT=8000
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --start-period=15s CMD ["python", "-c", \
    "import os, http.client as h; c = h.HTTPConnection('127.0.0.1', int(os.environ['RINGMILL_PORT'])); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["ringmill"]
CMD ["serve"]
