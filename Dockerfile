FROM python:3.11-slim
# "cpu" keeps the image small; "cuda" installs the default build of torch, for a GPU.
ARG TORCH=cpu
ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 DIGEST_DATA_DIR=/data HF_HOME=/data/models

COPY constraints.txt /src/
RUN if [ "$TORCH" = cpu ]; then \
      pip install --constraint /src/constraints.txt --no-deps --index-url https://download.pytorch.org/whl/cpu torch; \
    fi
COPY . /src
RUN pip install --constraint /src/constraints.txt '/src[providers]' \
    && useradd --create-home papers \
    && install -d -o papers -m 700 /data

USER papers
WORKDIR /data
EXPOSE 8000
CMD ["inbox-papers", "serve", "--host", "0.0.0.0"]
