FROM python:3.14-slim AS build
# PyPI's PyTorch carries 5 GB of CUDA. docs/neo4j.md says how to get the small build instead.
ARG TORCH_INDEX=""
RUN python -m venv /opt/moda
COPY . /source
RUN if [ -n "$TORCH_INDEX" ]; then \
        /opt/moda/bin/pip install --no-cache-dir --index-url "$TORCH_INDEX" "$(grep -o '^torch==[^ ]*' /source/constraints.txt)"; \
    fi \
    && /opt/moda/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[all]"

FROM python:3.14-slim
COPY --from=build /opt/moda /opt/moda
RUN useradd --uid 1000 --create-home moda && install -d -o moda -g moda /study
ENV PATH=/opt/moda/bin:$PATH XDG_CACHE_HOME=/tmp/cache MPLCONFIGDIR=/tmp/matplotlib USER=moda
USER 1000
WORKDIR /study
HEALTHCHECK --interval=1m --timeout=20s CMD ["moda", "--version"]
ENTRYPOINT ["moda"]
CMD ["--help"]
