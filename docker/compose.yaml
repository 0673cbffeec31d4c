# Elasticsearch and duoyi's search page, both published on this machine's loopback only.
#
# Set these in the environment, or in a file named .env in this folder:
#   DUOYI_ES_PASSWORD  Elasticsearch's password, six characters or more; fixed at its first start
#   DUOYI_TOKEN        the token that duoyi's HTTP API asks for
#   DUOYI_DOCUMENTS    optional: the folder to index, readable by user 1000 (default: ../examples)
#
# Then, in this folder:
#   docker compose run --rm duoyi index /documents
#   docker compose up -d        and open http://127.0.0.1:8000
name: duoyi

services:
  elasticsearch:
    image: elasticsearch:8.19.21
    environment:
      ELASTIC_PASSWORD: &password ${DUOYI_ES_PASSWORD:?set it in the environment or in docker/.env}
      ES_JAVA_OPTS: -Xms1g -Xmx1g
      discovery.type: single-node
      xpack.security.enabled: "true"
      # Plain HTTP never leaves this machine. Turn TLS on before publishing the port more widely.
      xpack.security.http.ssl.enabled: "false"
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - data:/usr/share/elasticsearch/data
    healthcheck:
      test:
        - CMD-SHELL
        - >-
          curl --fail --silent --user "elastic:$$ELASTIC_PASSWORD"
          "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"
      interval: 10s
      timeout: 10s
      retries: 6
      start_period: 2m
    restart: unless-stopped

  duoyi:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      DUOYI_INDEX: http://elasticsearch:9200/duoyi
      DUOYI_ES_USER: elastic
      DUOYI_ES_PASSWORD: *password
      DUOYI_TOKEN: ${DUOYI_TOKEN:?set it in the environment or in docker/.env}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - type: bind
        source: ${DUOYI_DOCUMENTS:-../examples}
        target: /documents
        read_only: true
        bind:
          # A mistyped path should be an error, not an empty collection.
          create_host_path: false
      - cache:/home/duoyi/.cache
    depends_on:
      elasticsearch:
        condition: service_healthy
    init: true
    restart: unless-stopped

volumes:
  data:
  cache:
