global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml
  - alerts.yml

scrape_configs:
  # The rules and the dashboard look for this job name. /metrics needs no key.
  - job_name: ringmill
    file_sd_configs:
      - files: [nodes/*.yml]
