# Build from the repository's root: docker build -f deploy/Dockerfile -t orienteer .
FROM python:3.11-slim-bookworm

# pyAgrum needs libgomp. The Graphviz inside pygraphviz needs the other libraries, and fonts.
# The root group may write to /data, since platforms that choose the user id run it in that group.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        libgomp1 libglib2.0-0 libx11-6 libxext6 libxrender1 libexpat1 fontconfig-config fonts-liberation \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home orienteer \
    && install -d -o orienteer -g root -m 770 /data \
    && install -d -o orienteer -g orienteer /var/cache/orienteer

COPY pyproject.toml requirements.txt README.md LICENSE /source/
COPY services /source/services
COPY workers /source/workers
COPY shared /source/shared
RUN pip install --no-cache-dir --constraint /source/requirements.txt /source && rm -r /source

# Kernels are compiled for a named CPU level, so that they are ready on any machine that runs the image.
# On Arm, build with --build-arg CPU=generic.
ARG CPU=x86-64-v3
ENV NUMBA_CPU_NAME=$CPU \
    NUMBA_CPU_FEATURES="" \
    ORIENTEER_KERNEL_CACHE=/var/cache/orienteer \
    ORIENTEER_DATA_DIR=/data \
    XDG_CACHE_HOME=/tmp/cache
USER 10001:10001
RUN ["python", "-c", "from orienteer.worker import warm_up; warm_up()"]

WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["orienteer"]
CMD ["serve", "--host", "0.0.0.0"]
