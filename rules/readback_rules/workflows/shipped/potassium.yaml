pack: potassium
about: Potassium replacement with its follow-up lab. It is an example, and not clinical advice.

when: &potassium
  write: MedicationRequest
  action: create
  where: medication.select(text | coding.display).exists(lower().matches('^(iv |oral )?(potassium|kcl)'))

shared:
  - &order
    resourceType: MedicationRequest
    subject: {reference: Patient/1}
    medicationCodeableConcept: {text: Potassium chloride}
    dosageInstruction: [{route: {text: oral}, doseAndRate: [doseQuantity: {value: 40, unit: mEq}]}]
  - &level {resourceType: Observation, subject: {reference: Patient/1}}
  - &lab
    resourceType: ServiceRequest
    subject: {reference: Patient/1}
    code: {coding: [{system: "http://loinc.org", code: 2823-3}]}
    occurrenceDateTime: 2026-03-02T08:00:00Z

rules:
  - id: results-read
    reason: The dose depends on the level.
    order: [read: Observation, *potassium]
    examples:
      - {expect: kept, steps: [read: *level, stored: *order]}
      - {expect: broken, steps: [stored: *order, read: *level]}

  - id: ordered-with-a-route
    reason: A server may drop a route that is sent as plain text, and by vein the same dose is another matter.
    require:
      <<: *potassium
      where: >-
        medication.select(text | coding.display).exists(lower().matches('^(iv |oral )?(potassium|kcl)'))
        and dosageInstruction.route.select(text | coding).exists()
    examples:
      - {expect: kept, steps: [stored: *order]}
      - {expect: broken, steps: [rejected: *order]}
      - {expect: broken, steps: [stored: {<<: *order, dosageInstruction: [route: oral]}]}

  - id: dose-in-bounds
    reason: A single dose that is larger than this wants a second look.
    dose: {<<: *potassium, at_most: 60 mEq}
    examples:
      - {expect: kept, steps: [stored: *order]}
      - expect: broken
        steps: [stored: {<<: *order, dosageInstruction: [doseAndRate: [doseQuantity: {value: 0.4, unit: Eq}]]}]
      - expect: unknown
        steps: [stored: {<<: *order, dosageInstruction: [doseAndRate: [doseQuantity: {value: 2, unit: tablets}]]}]

  - id: follow-up-lab
    reason: With no later level, nobody learns whether it was too little or too much.
    require:
      write: ServiceRequest
      where: code.coding.where(code = '2823-3' or code = '6298-4').exists() and occurrence.exists()
    examples:
      - {expect: kept, steps: [stored: *order, stored: *lab]}
      - {expect: broken, steps: [stored: *order, rejected: *lab]}
