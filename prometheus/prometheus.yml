# Each machine runs `herd-resume service install --metrics 0.0.0.0:9464`. List the machines in targets.yml.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: herd-resume
    file_sd_configs:
      - files: [targets.yml]
