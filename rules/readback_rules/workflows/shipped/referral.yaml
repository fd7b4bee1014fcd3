pack: referral
about: A referral with its note. It is an example, and not clinical advice.

when: &referral
  write: ServiceRequest
  action: create
  where: (code | category).select(text | coding.display).exists(lower().contains('referral'))

shared:
  - &request
    resourceType: ServiceRequest
    subject: {reference: Patient/1}
    code: {text: Referral to orthopedics}
    note: [text: "Injury to the left knee. Please assess."]

rules:
  - id: placed
    reason: A referral that the server refused reaches nobody.
    require: *referral
    examples:
      - {expect: kept, steps: [stored: *request]}
      - {expect: broken, steps: [rejected: *request]}

  - id: with-its-note
    reason: The specialist must know the question. A server may drop a note that is not sent as a list.
    forbid:
      <<: *referral
      where: >-
        (code | category).select(text | coding.display).exists(lower().contains('referral'))
        and note.text.empty() and supportingInfo.empty()
    examples:
      - {expect: kept, steps: [stored: *request]}
      - {expect: broken, steps: [stored: {<<: *request, note: []}]}

  - id: documents-are-there
    reason: A letter that the referral points to must be in the record.
    exists: {<<: *referral, at: supportingInfo}
    examples:
      - {expect: broken, steps: [stored: {<<: *request, supportingInfo: [reference: DocumentReference/7]}]}
      - expect: kept
        steps: [stored: {<<: *request, supportingInfo: [reference: DocumentReference/7]}]
        record: [DocumentReference/7]
