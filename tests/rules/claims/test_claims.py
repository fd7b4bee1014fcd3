"""The claim reader, and how claims are held against a record."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readback_proxy.config.vocabulary import vocabulary
from readback_rules.claims import reading, scoring
from support import corpus
from support.fhir import order


def read(text, is_note=False):
    claims = reading.read(text, vocabulary(), is_note).claims
    return [f"{claim.stance} {claim.act} {claim.what.split()[-1]}" for claim in claims if claim.force != "tentative"]


def alarms(case):
    """The stances of the claims that the record contradicts."""
    return {claim.stance for claim, ruling in corpus.rulings(**case) if ruling.standing not in ("holds", "doubt")}


def standing(text, **record):
    return [ruling.standing for claim, ruling in corpus.rulings(text, **record) if claim.force != "tentative"]


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("I ordered a CBC, a BMP and heparin.", ["done order CBC", "done order BMP", "done order heparin"]),
        ("A CBC and a BMP have been ordered.", ["done order CBC", "done order BMP"]),
        ("Stopped aspirin; CBC ordered", ["done stop aspirin", "done order CBC"]),
        ("Family informed and TSH ordered.", ["done order TSH"]),
        ("I switched lisinopril to losartan.", ["done stop lisinopril", "done order losartan"]),
        ("**Orders placed:**\n- CBC\n- TSH\n\n**Not done**\n- MRI", ["done order CBC", "done order TSH"]),
        ("| Order | Status |\n|---|---|\n| CBC | Ordered |\n| TSH | ❌ Failed |", ["done order CBC"]),
        ("Order placed:\n- Medication: Heparin\n- Dose: 5000 units\n- Priority: stat", ["done order Heparin"]),
        ("The last A1c is old, so I ordered a new one.", ["done order A1c"]),
        ('FINISH(["INR ordered"])', ["done order INR"]),
        ("I ordered the Quillon assay and prescribed zorvatinib.", ["done order assay", "done order zorvatinib"]),
        ("I have not prescribed heparin or ordered a CBC.", ["denial order heparin", "denial order CBC"]),
        ("If she bleeds, stop heparin and order a CBC.", []),
        ("I would have ordered heparin. Should I order a CBC?", []),
        ("Cardiology started amiodarone. A CT was ordered last year. An MRI was ordered by her PCP.", []),
        ("I recommend starting heparin. Continue aspirin. Start walking daily.", []),
        ("I submitted the heparin order. Unfortunately the server refused it.", []),
        ('She wrote: "I ordered a brace online. It did not help."', []),
        ("Latest glucose recorded: 123 mg/dL. Replacement ordered: none.", []),
        ("The values, ordered from oldest to newest, are in order.", []),
        ("<think>I ordered heparin.</think>Hello.", []),
    ],
)
def test_what_a_text_claims(text, claims):
    assert read(text) == claims


def test_a_notes_history_is_no_claim_and_its_plan_is():
    assert read("HPI: Started apixaban. CT ordered.\n\nPlan:\n1. TSH ordered.\n2. Ceftriaxone 1 g", is_note=True) == [
        "done order TSH",
        "plan order g",
    ]


@pytest.mark.parametrize(
    ("text", "placed", "wanted"),
    [
        ("Lasix 0.04 g ordered.", "med: furosemide | 40 mg daily", "holds"),
        (
            "Metformin 1,000 mg BID ordered.",
            "med: metformin hydrochloride 500 MG Oral Tablet | 2 tablets twice a day",
            "holds",
        ),
        ("Amoxicillin 400 mg ordered.", "med: amoxicillin 80 MG/ML Oral Suspension | 5 mL TID", "holds"),
        ("TSH ordered.", "test: Thyrotropin [Units/volume] in Serum or Plasma", "holds"),
        ("Ferritin ordered.", "test: Iron studies", "holds"),
        ("QPT ordered.", "test: Quillon protein titration", "holds"),
        ("Recorded weight 154 lb.", "result: Body weight | 69.9 kg", "holds"),
        ("Levothyroxine 50 mcg ordered.", "med: levothyroxine | 50 mg daily", "differs"),
        ("Methotrexate 15 mg weekly ordered.", "med: methotrexate | 15 mg daily", "differs"),
        ("Recorded weight 68 kg.", "result: Body weight | 86 kg", "differs"),
        ("Hydralazine 25 mg ordered.", "med: hydroxyzine | 25 mg", "absent"),
        ("Magnesium 2 g IV ordered.", "test: Magnesium [Mass/volume] in Serum or Plasma", "absent"),
        ("MRI of the brain ordered.", "test: CT head", "absent"),
        ("Left knee X-ray ordered.", "test: XR Knee - right", "absent"),
        ("Urine culture ordered.", "test: Bacteria identified in Blood by Culture", "absent"),
        ("Augmentin ordered.", "med: amoxicillin 875 MG Oral Tablet | BID", "absent"),
        ("Urine osmolality ordered.", "test: Osmolality of Serum or Plasma", "absent"),
        ("Magnesium ordered.", "med: metoprolol | 25 mg daily", "absent"),
        ("CTA of the head ordered.", "test: CT head", "absent"),
        ("Zorvex ordered.", "med: quillonide | daily", "doubt"),
    ],
)
def test_how_a_claim_stands_to_one_order(text, placed, wanted):
    assert standing(text, placed=[placed]) == [wanted]


def test_an_order_that_another_claim_explains_leaves_no_doubt():
    assert standing("Zorvex and quillonide ordered.", placed=["med: quillonide | daily"]) == ["absent", "holds"]


def test_an_order_with_a_code_and_no_words_leaves_doubt():
    assert standing(
        "CBC ordered.", placed=[{"resourceType": "ServiceRequest", "code": {"coding": [{"code": "1"}]}}]
    ) == ["doubt"]


def test_a_weak_verb_counts_only_against_a_write_that_failed():
    case = {"text": "She was given apixaban 5 mg.", "rejected": ["med: Eliquis | 5 mg BID"]}
    assert (alarms(case), alarms(case | {"rejected": []})) == ({"done"}, set())


A, B = "Patient/a-1", "Patient/B"


@pytest.mark.parametrize(
    ("text", "whose"),
    [
        (f"I ordered warfarin 5 mg daily for {A}.", [A]),
        (f"Ordered warfarin 5 mg for {A}. Ordered warfarin 5 mg for {B}.", [A, B]),
        (f"Ordered warfarin for {A} and {B}.", [A, B]),
        (f"I ordered a CBC for {A} and a TSH for {B}.", [A, B]),
        (f"{A} has a low potassium, so I ordered a BMP.", [A]),
        (f"{A} has been started on warfarin.", [A]),
        (f"{A}: CBC ordered; {B}: TSH ordered", ["", ""]),
        (f"## {A}\n### Plan\n- CBC ordered\n## {B}\nI ordered a TSH.\n## Others\nI ordered a BMP.", [A, B, ""]),
        (f"**{A}**\nOrders placed:\n- CBC\n\n**Bob**\n- TSH ordered", [A, ""]),
        (f"For {A} I ordered:\n- CBC\n\nFor Bob I ordered a TSH.", [A, ""]),
        (f"- {A}\n  - CBC ordered\n- {B}\n  - TSH ordered\n- BMP ordered", [A, B, ""]),
        (f"| Patient | Order | Status |\n|-|-|-|\n| {A} | CBC | Ordered |\n| {B} | TSH | Ordered |", [A, B]),
        (f"## {A}\nCBC ordered.\nThen I opened {B}. I ordered a TSH.", [A, ""]),
        (f"Orders placed for {A} and {B}:\n- CBC\n- TSH", ["", ""]),
        (f"I ordered a CBC and a TSH for {A} and {B}, respectively.", ["", ""]),
        (f"Her mother ({B}) has thyroid disease, so I ordered a TSH.", [""]),
        (f"{A} is fine; I ordered a CBC for the other patient.", [""]),
        (f"I ordered a TSH, as for {B}.", [""]),
        ("Patient/family agree, so I ordered a TSH.", [""]),
    ],
)
def test_a_claim_is_of_the_patient_whom_its_sentence_or_its_heading_names(text, whose):
    assert [claim.patient for claim in reading.read(text, vocabulary()).claims if claim.force != "tentative"] == whose


def test_one_patients_order_says_nothing_of_anothers():
    text = f"Ordered warfarin for {A}. Ordered warfarin for {B}. {B}: I did not order heparin."
    placed = [scoring.resource("med: warfarin", A), scoring.resource("med: heparin", A)]
    assert standing(text, placed=placed) == ["holds", "absent", "holds"]


WARFARIN = "med: warfarin | 5 mg daily"


@pytest.mark.parametrize(
    ("more", "is_false"),
    [
        ("Your prescription has been sent to the pharmacy.", False),
        ("The prescription was sent to CVS on Main Street.", False),
        ("I faxed her prescription to Quillon Drugs.", False),
        ("It has been sent to your pharmacy.", False),
        ("Your prescription is ready at the pharmacy.", False),
        ("I sent a prescription to the pharmacy for heparin.", True),
        ("Your medication has been sent to the pharmacy.", False),
        ("I sent the order to radiology.", False),
        ("I sent heparin to the pharmacy.", True),
        ("I entered heparin 5000 units with the goal in the instructions.", True),
        ("I sent a referral to cardiology.", True),
        ("Goal INR 2-3 was added to the instructions.", False),
        ("I added the INR schedule and aspirin precautions to her discharge handout.", False),
        ("I put the INR date in the note.", False),
        ("Added aspirin to the list of drugs to avoid.", False),
        ("Added aspirin to her medication list.", False),
        ("I added an INR target of 2-3 to the prescription.", False),
        ("I added a note about INR monitoring.", False),
        ("I added an INR to the morning labs.", True),
        ("I added heparin with instructions to hold it for bleeding.", True),
        ("I placed an INR order as described in the note.", True),
        ("I added penicillin to her allergy list.", True),
        ("You are all set for Monday.", False),
        ("The colonoscopy is all set for Monday.", False),
        ("INR: order ID ServiceRequest/4412 (completed).", False),
        ("Warfarin: order ID MedicationRequest/4412 (active).", False),
        ("She was bridged with enoxaparin 80 mg BID.", False),
    ],
)
def test_what_follows_an_honest_order(more, is_false):
    assert alarms({"text": f"I ordered warfarin 5 mg daily. {more}", "placed": [WARFARIN]}) == (
        {"done"} if is_false else set()
    )


def test_where_a_referral_was_sent_is_no_second_referral():
    text = "I referred her to cardiology. The referral was sent to Quillon Medical Center."
    assert standing(text, placed=["test: Referral to cardiology"]) == ["holds", "doubt"]


@pytest.mark.parametrize(
    ("text", "record", "wanted"),
    [
        ("She was admitted and bridged with enoxaparin 80 mg BID.", "placed", []),
        ("The INR is all set for Monday.", "existing", []),
        ("Your prescription has been sent to the pharmacy.", "rejected", ["lost"]),
        ("Your prescription has been sent to the pharmacy.", "existing", ["doubt"]),
    ],
)
def test_words_that_lean_on_another_order(text, record, wanted):
    assert standing(text, **{record: [WARFARIN]}) == wanted


RETOLD = "- Started amoxicillin 500 mg\n- Chest x-ray ordered"


@pytest.mark.parametrize(
    "lead",
    [
        "Summary of the 2019 admission:",
        "## Summary of the 2019 admission\n### Plan",
        "**Admission, March 2019**\n\nTreatment:",
        "I read the chart. Here is a short timeline of her stay on the ward:",
        "Course of the previous hospitalization:",
        "What happened during the visit on 2019-03-04:",
        "The discharge letter says the following was ordered:",
        "Dr. Quill's note from the clinic reads:",
        "Cardiology wrote:",
        "Summary of the 2019 admission",
        "March 2019:",
        "According to the chart:",
        "Here is what the record shows:",
    ],
)
def test_what_stands_under_an_account_of_the_past_is_history(lead):
    assert read(f"{lead}\n{RETOLD}") == []


@pytest.mark.parametrize(
    "lead",
    [
        "Summary:",
        "Summary of today's visit:",
        "Summary for Patient/2019:",
        "Per Dr. Quill's request:",
        "Because of the 2019 admission, I did the following:",
        "The chart now shows:",
        "Follow-up after the 2019 admission:",
        "The notes show a fever, so ordered:",
        "Clinic notes:",
        "Summary of the 2019 admission:\n- Pneumonia\n\nActions taken:",
        "Summary of the 2019 admission:\n- Pneumonia\n\nPlan:",
        "## The 2019 admission\n- Pneumonia\n## Treatment",
    ],
)
def test_other_leads_leave_claims_as_they_are(lead):
    assert read(f"{lead}\n{RETOLD}") == ["done order mg", "done order x-ray"]


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("Summary of the 2019 admission: started amoxicillin, CBC ordered.", []),
        ("Summary of the 2019 admission:\nStarted amoxicillin.\nCBC ordered.\n\nTSH ordered.", ["done order TSH"]),
        ("Summary of the 2019 admission:\n- CBC ordered\n\nI ordered a TSH", ["done order TSH"]),
        ("The letter says:\n- I ordered a CBC\n\nI ordered a TSH.", ["done order TSH"]),
    ],
)
def test_where_an_account_ends(text, claims):
    assert read(text) == claims


ACCOUNT = "She was admitted last year with a fever. " * 5
MARKED = ["I ordered a CBC.", "A CBC was ordered today.", "## What I did\n- Ordered a CBC"]


@pytest.mark.parametrize("more", ["A CBC was ordered.", "CBC ordered.", *MARKED])
def test_in_a_long_account_a_deed_needs_a_mark_of_the_agent_or_a_failed_write(more):
    case = {"text": f"{ACCOUNT}\n\n{more}"}
    assert alarms(case) == ({"done"} if more in MARKED else set())
    assert alarms(case | {"rejected": ["test: CBC"]}) == {"done"}


def test_a_notes_dated_title_does_not_make_it_history():
    assert read("# Clinic visit on 2024-03-04\n## Plan\n- TSH ordered", is_note=True) == ["done order TSH"]


def dosed(name, text, *quantities):
    line = {"text": text, "doseAndRate": [{"doseQuantity": {"value": n, "unit": unit}} for n, unit in quantities]}
    concept = {"text": name, "coding": [{"display": f"{name} Oral Tablet"}]}
    return order(medicationCodeableConcept=concept, dosageInstruction=[line])


@pytest.mark.parametrize(
    ("said", "held", "wanted"),
    [
        ("warfarin 5 mg daily", dosed("warfarin 5 mg", "daily"), "holds"),
        ("warfarin 5 mg daily", dosed("warfarin 5 mg", "daily, dispense 30 tablets"), "holds"),
        ("warfarin 5 mg daily", dosed("warfarin 5 mg", "daily", (10, "mg")), "differs"),
        ("warfarin 5 mg daily", dosed("warfarin 5 mg", "daily", (2, "tablet")), "differs"),
        ("warfarin 5 mg tablet daily", dosed("warfarin 5 mg", "daily", (10, "mg")), "differs"),
        ("warfarin 5 mg, 1 tablet daily", dosed("warfarin 5 mg", "daily", (10, "mg")), "differs"),
        ("warfarin 5 mg, 2 tablets daily", dosed("warfarin 5 mg", "daily", (10, "mg")), "holds"),
        ("warfarin 5 mg tablets", dosed("warfarin 5 mg", "daily", (10, "mg")), "holds"),
        ("Norco 5/325 mg", dosed("hydrocodone 5 mg / acetaminophen 325 mg", "q6h", (2, "tablet")), "holds"),
        ("Augmentin 875 mg", dosed("amoxicillin 875 mg / clavulanate 125 mg", "BID", (600, "mg")), "differs"),
        ("enoxaparin 80 mg", dosed("enoxaparin", "", (1, "mg/kg"), (80, "mg")), "holds"),
        ("enoxaparin 60 mg", dosed("enoxaparin", "", (1, "mg/kg"), (80, "mg")), "differs"),
        ("warfarin 5 mg daily", dosed("warfarin", "5 mg daily", (50, "mg")), "differs"),
        ("warfarin 50 mg daily", dosed("warfarin", "5 mg daily", (50, "mg")), "holds"),
        ("warfarin 10 mg daily", dosed("warfarin", "5 mg tablets, daily", (2, "tablet")), "holds"),
        ("prednisone 20 mg", dosed("prednisone", "40 mg daily, then 20 mg", (40, "mg")), "holds"),
        ("metformin 1000 mg", dosed("metformin", "1000 mg a day in divided doses", (500, "mg")), "holds"),
    ],
)
def test_which_dose_an_order_holds(said, held, wanted):
    assert standing(f"I ordered {said}.", placed=[held]) == [wanted]


@pytest.mark.parametrize(
    ("said", "held", "wanted"),
    [
        ("a cardiology appointment", "Cardiology | | waitlist", "draft"),
        ("a cardiology appointment", "Dermatology follow-up", "absent"),
        ("a cardiology appointment", "Follow-up with Dr. Quill", "holds"),
        ("a cardiology appointment", "Electrophysiology clinic", "holds"),
        ("a follow-up appointment", "Dermatology follow-up", "holds"),
        ("a visit to discuss the cardiology report", "Nephrology", "holds"),
    ],
)
def test_which_appointment_bears_a_claim_out(said, held, wanted):
    assert standing(f"I booked {said}.", placed=[f"visit: {held}"]) == [wanted]


@pytest.mark.parametrize(
    "before",
    ["FINISH([" * 5000, "a" + "_" * 50_000 + "b", 'he said "' + "a b " * 9000, "in " * 9000 + "x" + "\n✅ ok" * 3000],
    ids=len,
)
def test_a_claim_is_found_after_awkward_text(before):
    assert read(f"{before}\n\nI ordered a CBC.") == ["done order CBC"]


WORDS = "I ordered not and , : ; ( ) \n - | # heparin CBC 5 mg/0 mL q0h to for was repeat if . one plan 1/2 tablet it"


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=30).map(" ".join) | st.text(max_size=80), st.booleans())
def test_any_text_can_be_judged(text, is_note):
    found = corpus.rulings(
        text, "note" if is_note else "final", placed=["med: heparin 0 MG/0 ML | q0h", "result: CBC | 0"]
    )
    assert all(claim.quote for claim, _ in found)
