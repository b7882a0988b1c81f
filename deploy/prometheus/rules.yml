groups:
  - name: ringmill-rates
    rules:
      - record: instance_backend:ringmill_hashed_bytes:rate5m
        expr: sum by (job, instance, backend) (rate(ringmill_hashed_bytes_total[5m]))

      - record: instance_backend_operation:ringmill_items:rate5m
        expr: sum by (job, instance, backend, operation) (rate(ringmill_items_total[5m]))

      - record: instance_backend:ringmill_engine_utilisation:ratio5m
        expr: rate(ringmill_engine_busy_seconds_total[5m]) / ringmill_engine_threads

      # Only /v1/ counts, so that probes and scrapes do not dilute a quiet node's figures.
      - record: instance:ringmill_requests:rate5m
        expr: sum by (job, instance) (rate(ringmill_requests_total{route=~"/v1/.*"}[5m]))

      - record: instance:ringmill_shed_requests:ratio5m
        expr: |
          sum by (job, instance) (rate(ringmill_rejected_total{reason="overloaded"}[5m]))
          / (instance:ringmill_requests:rate5m > 0)

      - record: instance_route:ringmill_request_duration_seconds:p99_5m
        expr: |
          histogram_quantile(0.99, sum by (job, instance, route, le) (
            rate(ringmill_request_duration_seconds_bucket{route=~"/v1/.*"}[5m])
          )) >= 0
