# Add boards here, as HOST:PORT. Prometheus follows changes to this file.
- targets:
    - ringmill:8000
