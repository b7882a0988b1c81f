# ringmill, Prometheus and Grafana on one host. Run make-secrets.sh first.
name: ringmill

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  ringmill:
    <<: *confined
    image: ringmill
    build:
      context: ../..
      dockerfile: deploy/docker/Dockerfile
    environment:
      RINGMILL_API_KEYS_FILE: /run/secrets/keys
    secrets: [keys]
    # Docker's published ports pass a host's firewall, so opening one is left as a choice.
    ports: ["${PUBLISH_ON:-127.0.0.1}:8000:8000"]
    read_only: true
    tmpfs: [/tmp]
    mem_limit: 1g
    stop_grace_period: 30s

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ../prometheus:/etc/prometheus:ro
      - ./nodes:/etc/prometheus/nodes:ro
      - prometheus:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:11.6.5
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/ringmill.json
    secrets: [grafana-password]
    ports: ["${PUBLISH_ON:-127.0.0.1}:3000:3000"]
    volumes:
      - ../grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ../grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ../grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

secrets:
  keys:
    file: secrets/keys
  grafana-password:
    file: secrets/grafana-password

volumes:
  prometheus:
  grafana:
