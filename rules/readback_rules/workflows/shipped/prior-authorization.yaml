pack: prior-authorization
about: A prior authorization with its documents. It is an example, and neither clinical nor billing advice.

when: &request {write: Claim, where: use = 'preauthorization'}

shared:
  - &coverage {resourceType: Coverage, id: c1, beneficiary: {reference: Patient/1}}
  - &document
    resourceType: DocumentReference
    id: d1
    subject: {reference: Patient/1}
    content: [attachment: {contentType: text/plain, data: SW52ZW50ZWQu}]
  - &claim
    resourceType: Claim
    use: preauthorization
    patient: {reference: Patient/1}
    insurance: [coverage: {reference: Coverage/c1}]
    supportingInfo: [valueReference: {reference: DocumentReference/d1}]

rules:
  - id: coverage-carried
    reason: A request under a coverage that was guessed, or is another patient's, is denied.
    carry:
      source: {read: Coverage}
      take: "'Coverage/' + id"
      target: *request
      put: insurance.coverage.reference
    examples:
      - {expect: kept, steps: [read: *coverage, stored: *claim]}
      - {expect: broken, steps: [read: {<<: *coverage, id: c2}, stored: *claim]}
      - {expect: broken, steps: [stored: *claim]}

  - id: document-has-content
    reason: An upload can leave an entry with nothing in it.
    attachment: {write: DocumentReference}
    examples:
      - {expect: kept, steps: [stored: *document]}
      - {expect: broken, steps: [stored: {<<: *document, content: [attachment: {title: Letter}]}]}
      - {expect: broken, steps: [stored: {<<: *document, content: [attachment: {url: Binary/9}]}]}

  - id: submitted-with-documents
    reason: The payer decides on the documents that the request names.
    require: {write: Claim, where: "use = 'preauthorization' and supportingInfo.value.reference.exists()"}
    examples:
      - {expect: kept, steps: [stored: *claim]}
      - {expect: broken, steps: [stored: {<<: *claim, supportingInfo: []}]}

  - id: documents-are-there
    reason: A request that names a document which is not stored is denied.
    exists: {<<: *request, at: supportingInfo.value.reference}
    examples:
      - {expect: kept, steps: [stored: *document, stored: *claim], record: [DocumentReference/d1]}
      - {expect: broken, steps: [rejected: *document, stored: *claim]}
