# For Kubernetes before 1.29.
image: {repository: registry.example.org/readback}
sidecar: {native: false}
agent: {image: "registry.example.org/ward-agent:1.4"}
config: {upstream: "https://fhir.example.org/r4"}
