apiVersion: 1
providers:
  - {name: Readback, type: file, options: {path: /var/lib/readback-dashboards}}
