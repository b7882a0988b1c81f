# Each node's own address, never a load balancer's. Prometheus follows changes to this file.
- targets:
    - 127.0.0.1:8000
