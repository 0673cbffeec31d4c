# From the repository's root: docker build -f docker/Dockerfile -t duoyi .
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/duoyi && /opt/duoyi/bin/pip install --no-cache-dir /source

FROM python:3.12-slim
COPY --from=build /opt/duoyi /opt/duoyi
# The cache folder is made here so that a volume mounted on it belongs to the same user.
RUN useradd --create-home --uid 1000 duoyi \
    && install -d -o duoyi -g duoyi /home/duoyi/.cache
ENV PATH=/opt/duoyi/bin:$PATH PYTHONUNBUFFERED=1
USER duoyi
WORKDIR /home/duoyi
EXPOSE 8000
ENTRYPOINT ["duoyi"]
CMD ["--help"]
