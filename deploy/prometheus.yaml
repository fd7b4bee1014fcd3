global: {scrape_interval: 5s, evaluation_interval: 5s}
rule_files: [/etc/prometheus/rules.yaml]
alerting:
  alertmanagers:
    - static_configs: [{targets: ["alertmanager:9093"]}]
scrape_configs:
  - job_name: readback
    static_configs: [{targets: ["readback:9464"]}]
  - job_name: readback-hub
    static_configs: [{targets: ["hub:9464"]}]
