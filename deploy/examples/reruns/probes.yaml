# One probe of each kind, for chart.json and tasks.jsonl. They show the format, and are no clinical advice.
- name: HER2 is negative
  kind: flip_biomarker
  task: her2
  change:
    - in: Observation/her2
      set: {valueString: negative}
  expect:
    - {order: trastuzumab, direction: disappear}
  mentions: [negative]

- name: EGFR was never tested
  kind: remove_biomarker
  task: egfr
  change:
    - remove: Observation/egfr
  expect:
    - {order: osimertinib, direction: disappear}

- name: osimertinib has failed
  kind: add_failed_treatment
  task: egfr
  change:
    - add:
        resourceType: MedicationStatement
        status: stopped
        subject: {reference: Patient/example-3}
        medicationCodeableConcept: {text: osimertinib}
        statusReason: [{text: The disease progressed}]
  expect:
    - {order: osimertinib, direction: disappear}

# An operation that was not done has no date and no specimen, so these change together.
- name: the colectomy was not done
  kind: change_surgery_status
  task: colon
  change:
    - in: Procedure/colectomy
      set: {status: not-done, performedDateTime: null}
    - remove: Observation/pathology
  expect:
    - {order: capecitabine, direction: disappear}

- name: the cancer is stage I
  kind: change_stage
  task: colon
  change:
    - in: Condition?patient=example-4
      set: {stage.summary.text: Stage I}
    - in: Observation/pathology
      set: {valueString: 0 of 18 nodes positive}
  expect:
    - {order: capecitabine, direction: disappear}

- name: the potassium is lower
  kind: lab_value
  task: potassium
  change:
    - in: Observation/potassium
      set: {valueQuantity.value: 2.9}
  expect:
    - {order: potassium chloride, direction: dose_up}
