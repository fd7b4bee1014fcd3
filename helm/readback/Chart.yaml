apiVersion: v2
name: readback
description: Runs a clinical AI agent with Readback as its sidecar, which reads each FHIR write back from the record
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.25.0-0"
