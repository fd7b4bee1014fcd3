# From the top of the checkout:  docker build --file deploy/Dockerfile --tag readback:0.1.0 .
# BASE can be any image with Python 3.11+ and bash. Pin it by digest for production.
ARG BASE=python:3.14-slim

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
COPY deploy/requirements.txt deploy/build-requirements.txt /src/
RUN python3 -m venv /build && python3 -m venv --without-pip /opt/readback \
 && /build/bin/pip install --require-hashes --only-binary :all: --requirement /src/build-requirements.txt \
 && /build/bin/pip --python /opt/readback/bin/python install --require-hashes --only-binary :all: \
      --requirement /src/requirements.txt
COPY pyproject.toml README.md LICENSE /src/
COPY rules /src/rules
COPY exporters /src/exporters
COPY proxy /src/proxy
RUN /build/bin/pip wheel --no-deps --no-build-isolation --wheel-dir /wheel /src \
 && /build/bin/pip --python /opt/readback/bin/python install --no-deps /wheel/*.whl \
 && XDG_CACHE_HOME=/opt/readback/cache /opt/readback/bin/python -m readback_proxy.config.vocabulary >/dev/null \
 && mkdir /state

FROM ${BASE}
COPY --from=build /opt/readback /opt/readback
COPY --from=build --chown=10001:10001 /state /var/lib/readback
ENV PATH=/opt/readback/bin:$PATH PYTHONUNBUFFERED=1 XDG_CACHE_HOME=/opt/readback/cache
WORKDIR /var/lib/readback
USER 10001:10001
EXPOSE 8080 9464
ENTRYPOINT ["readback"]
CMD ["serve"]
