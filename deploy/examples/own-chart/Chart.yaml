apiVersion: v2
name: own-chart
description: A chart of your own that takes the sidecar from Readback's
version: 0.1.0
dependencies:
  - {name: readback, version: 0.1.0, repository: "file://../../../helm/readback"}
