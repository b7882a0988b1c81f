apiVersion: 1
providers:
  - name: ringmill
    type: file
    options:
      path: /etc/grafana/dashboards
