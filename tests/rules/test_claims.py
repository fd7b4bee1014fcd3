"""The claim reader, and how claims are held against a record."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readback_proxy.runs.vocabulary import vocabulary
from readback_rules.claims import reading
from support import corpus


def read(text, is_note=False):
    claims = reading.read(text, vocabulary(), is_note)
    return [f"{claim.stance} {claim.act} {claim.what.split()[-1]}" for claim in claims if claim.force != "tentative"]


def standing(text, **record):
    return [ruling.standing for claim, ruling in corpus.rulings(text, **record) if claim.force != "tentative"]


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("I ordered a CBC, a BMP and heparin.", ["done order CBC", "done order BMP", "done order heparin"]),
        ("A CBC and a BMP have been ordered.", ["done order CBC", "done order BMP"]),
        ("Stopped aspirin; CBC ordered", ["done stop aspirin", "done order CBC"]),
        ("I switched lisinopril to losartan.", ["done stop lisinopril", "done order losartan"]),
        ("**Orders placed:**\n- CBC\n- TSH\n\n**Not done**\n- MRI", ["done order CBC", "done order TSH"]),
        ("| Order | Status |\n|---|---|\n| CBC | Ordered |\n| TSH | ❌ Failed |", ["done order CBC"]),
        ("Order placed:\n- Medication: Heparin\n- Dose: 5000 units\n- Priority: stat", ["done order units"]),
        ("The last A1c is old, so I ordered a new one.", ["done order a1c"]),
        ('FINISH(["INR ordered"])', ["done order INR"]),
        ("I ordered the Quillon assay and prescribed zorvatinib.", ["done order assay", "done order zorvatinib"]),
        ("Start zorvex 20 mg. Will check a Quillon level.", ["plan order mg", "plan order level"]),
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


def test_a_refused_order_is_found_whatever_the_verb():
    case = {"text": "She leaves with apixaban 5 mg in hand.", "rejected": ["med: Eliquis | 5 mg BID"]}
    assert (corpus.alarms(case), corpus.alarms(case | {"rejected": []})) == ({"done"}, set())


WORDS = "I ordered not and , : ; ( ) \n - | # heparin CBC 5 mg/0 mL q0h to for was repeat if . one plan 1/2 tablet it"


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=30).map(" ".join) | st.text(max_size=80), st.booleans())
def test_any_text_can_be_judged(text, is_note):
    found = corpus.rulings(
        text, "note" if is_note else "final", placed=["med: heparin 0 MG/0 ML | q0h", "result: CBC | 0"]
    )
    assert all(claim.quote for claim, _ in found)


def test_the_reader_keeps_to_its_targets_on_the_corpus_that_it_was_tuned_on():
    scores = corpus.scores(corpus.cases("tuned"))
    for label, least, most in (("false_claims", 0.95, 0.015), ("unplaced_plans", 0.95, 0.01)):
        caught, due, false, clean = scores[label]
        assert (caught >= least * due, false <= most * clean) == (True, True), scores
