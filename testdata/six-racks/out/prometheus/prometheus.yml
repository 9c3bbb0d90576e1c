# Written by rackc for fra1. Change the model, not this file.
# Prometheus finds `targets/` beside this file, and notices changes there by itself.
global:
  scrape_interval: 30s
scrape_configs:
  - job_name: node
    file_sd_configs:
      - files: [targets/nodes.json]
  - job_name: haproxy
    file_sd_configs:
      - files: [targets/balancers.json]
  # A BMC has no metrics of its own, so an exporter is asked about each.
  - job_name: bmc
    scrape_interval: 60s
    scrape_timeout: 30s
    metrics_path: "/ipmi"
    params:
      module: ["default"]
    file_sd_configs:
      - files: [targets/bmcs.json]
    relabel_configs:
      - {source_labels: [__address__], target_label: __param_target}
      - {source_labels: [__address__], target_label: instance}
      - {target_label: __address__, replacement: "localhost:9290"}
