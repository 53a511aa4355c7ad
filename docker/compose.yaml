# Neo4j with GDS, and MODA's commands beside it. docs/neo4j.md says how to use it.
name: moda

services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to at least 8 characters, none of them a slash}
      NEO4J_PLUGINS: '["graph-data-science"]'
      NEO4J_dbms_security_procedures_unrestricted: gds.*
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: ${MODA_NEO4J_HEAP:-3g}
      NEO4J_server_memory_pagecache_size: 1g
      NEO4J_db_tx__log_rotation_retention__policy: 256M size
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - data:/data
      - logs:/logs
      - plugins:/plugins
    healthcheck:
      # Given in the environment, the password stays out of the process list.
      test: ["CMD-SHELL", 'NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell "RETURN gds.version()"']
      interval: 15s
      timeout: 30s
      retries: 10
      start_period: 2m

  moda:
    profiles: [commands]
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        TORCH_INDEX: ${TORCH_INDEX:-}
    user: ${MODA_USER:-1000:1000}
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD}
    volumes:
      - ${MODA_FOLDER:-${PWD}}:/study

volumes:
  data:
  logs:
  plugins:
