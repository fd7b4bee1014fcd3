// Medplum's FHIR router and in-memory repository, over HTTP: node serve.cjs PORT
const http = require("node:http");
const core = require("@medplum/core");
const { readJson, SEARCH_PARAMETER_BUNDLE_FILES } = require("@medplum/definitions");
const { FhirRouter, MemoryRepository } = require("@medplum/fhir-router");

for (const file of ["types", "resources", "medplum"]) {
  core.indexStructureDefinitionBundle(readJson(`fhir/r4/profiles-${file}.json`));
}
for (const file of SEARCH_PARAMETER_BUNDLE_FILES) core.indexSearchParameterBundle(readJson(file));

const [router, repository, port] = [new FhirRouter(), new MemoryRepository(), Number(process.argv[2])];

async function answer(request) {
  const text = Buffer.concat(await request.toArray()).toString();
  const url = request.url.replace(/^\/fhir\/R4\/?/, "/");
  if (url.startsWith("/metadata")) {
    const statement = { status: "active", date: "2026-01-01", kind: "instance", fhirVersion: "4.0.1", format: ["json"] };
    return [core.allOk, { resourceType: "CapabilityStatement", ...statement }];
  }
  const { method, headers } = request;
  const body = text ? JSON.parse(text) : {};
  const config = { transactions: true };
  return router.handleRequest({ method, url, pathname: "", body, params: {}, query: {}, headers, config }, repository);
}

http
  .createServer(async (request, response) => {
    const [outcome, resource] = await answer(request).catch((error) => [core.normalizeOperationOutcome(error)]);
    const headers = { "Content-Type": "application/fhir+json" };
    if (resource?.meta?.versionId) headers.ETag = `W/"${resource.meta.versionId}"`;
    if (core.isCreated(outcome)) {
      headers.Location = `http://127.0.0.1:${port}/fhir/R4/${resource.resourceType}/${resource.id}`;
    }
    response.writeHead(core.getStatus(outcome), headers).end(JSON.stringify(resource ?? outcome));
  })
  .listen(port, "127.0.0.1");
