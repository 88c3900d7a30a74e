FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends apertium apertium-eng-spa apertium-eng-cat \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt '/source[deepl,gpu,spacy]' \
    && rm -rf /source

RUN useradd --create-home errpara && install --directory --owner errpara /data
USER errpara
ENV ERRPARA_HOME=/data HF_HOME=/data/huggingface NUMBA_CACHE_DIR=/data/numba
VOLUME /data
EXPOSE 8000
CMD ["errpara", "serve", "--host", "0.0.0.0"]
