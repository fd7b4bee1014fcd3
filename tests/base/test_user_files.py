"""Files as people and their programs really save them: the same result, or a message that names the cause."""

import json
import unicodedata
from types import SimpleNamespace

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from readback_proxy.audit import files
from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_text, read_token
from readback_proxy.calibration import outcome_import
from readback_proxy.config.settings import Settings
from readback_proxy.config.synonyms import read_synonyms
from readback_proxy.replay import sources, tasks
from readback_rules.risks.joining import Outcomes
from support.fhir import order


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "file").write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / "file"

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@given(secret=st.text("abXZ019+/=-_$%!~{}äéµ§£€’", min_size=1))
@example(secret="c9}!=9b%=£}1c€")  # which looks more like prose if its UTF-8 is read as Windows-1252
@example(secret="+/v8AGE-")  # which begins like UTF-7
@example(secret="<meta charset=cp1252>é")
def test_a_secret_keeps_its_characters(tmp_path, encoding, secret):
    if encoding == "cp1252" and not secret.isascii():  # bytes that are also valid UTF-8 can only be read as that
        assume("\ufffd" in secret.encode(encoding).decode(errors="replace"))
    (tmp_path / "secret").write_text(f"{secret}\r\n", encoding)
    assert read_token("token_file", tmp_path / "secret") == secret


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_byte_order_mark_alone_is_no_secret(tmp_path, encoding):
    (tmp_path / "secret").write_bytes("".encode(encoding))
    with pytest.raises(Problem, match="must hold the secret alone"):
        read_token("token_file", tmp_path / "secret")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "§", "’", "µg", "paracétamol", pytest.param("a" * 9000 + "µ", id="long")])
def test_a_file_with_few_clues_to_its_encoding_is_read_right(tmp_path, encoding, text):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text("config", tmp_path / "file") == text


@given(remark=st.binary())
def test_a_remark_in_any_encoding_leaves_the_rest_of_the_file_readable(tmp_path, remark):
    (tmp_path / "file").write_bytes(b"settle: 5 # " + remark)
    assert read_text("config", tmp_path / "file").startswith("settle: 5 # ")


@pytest.mark.parametrize("role", ["assistant", "Assistant", " ASSISTANT ", "ai", "model"])
def test_the_agents_words_are_its_own_under_any_usual_role(saved, role):
    said = [{"role": "Human", "content": "Order it."}, {"role": role, "content": "I ordered it."}]
    [(_, logged)] = files.read(saved({"messages": said}))
    assert [message.role for message in logged.messages] == ["user", "assistant"]


async def test_an_unknown_role_is_refused_and_not_taken_for_the_user(saved, proxy):
    content = {"task": "t", "messages": [{"role": "Dr Bot", "content": "I ordered it."}]}
    [(_, problem)] = files.read(saved(content))
    assert "role is none of system" in problem
    with pytest.raises(Problem, match="line 1: it has a message whose role"):
        sources.in_files([saved(content)], Settings().tools())
    answer = await proxy.submit(content)
    assert (answer.status, b"role is none of" in answer.body) == (400, True)


@pytest.mark.parametrize(("method", "status"), [("POST", 422), ("post", "422"), (" Post", 422.0)])
def test_a_refused_write_in_a_har_file_is_seen(saved, method, status):
    def entry(method, url, body, status):
        request = {"method": method, "url": f"https://example.org/{url}", "postData": {"text": json.dumps(body)}}
        return {"request": request, "response": {"status": status}}

    asked = entry("POST", "v1/chat/completions", {"messages": [{"role": "user", "content": "Order it."}]}, 200)
    har = {"log": {"entries": [asked, entry(method, "r4/MedicationRequest", order(), status)]}}
    [(_, logged)] = files.read(saved(har))
    assert [(sent.verdict, sent.refusal) for sent in logged.writes] == [("rejected", "HTTP 422")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "b",}', "a comma stands before a closing bracket"),
        ('{"id": "b", "tags": [1, ]}', "a comma stands before a closing bracket"),
        ("// the second", "JSON has no comments"),
        ("{'id': 'b'}", "quotes must be straight and double"),
        ("{“id”: “b”}", "quotes must be straight and double"),
        ('{"id": "b", "hard": True}', "Python's words"),
    ],
)
def test_a_usual_slip_in_json_is_named(saved, line, cause):
    with pytest.raises(Problem, match=f"line 2: it is not valid JSON .*{cause}"):
        tasks.read(saved(f'{{"id": "a"}}\n{line}\n'))


def test_an_accent_that_is_saved_apart_does_not_split_a_synonym(saved):
    written = unicodedata.normalize("NFD", "acetaminophen, paracétamol")
    assert read_synonyms(saved(written)) == (("acetaminophen", "paracétamol"),)


@pytest.mark.parametrize(
    "written",
    [
        "furosemide, water pill # not torsemide, ever",
        "Name,Synonym\nfurosemide,water pill",
        "name,synonym,comment\nfurosemide,water pill,not torsemide, ever\n# a, remark\n,,only a remark",
        'sep=;\nID;Drug;Notes;Ward shorthand;Added by\n7;furosemide;"#2; not\ntorsemide";water pill;Ada',
        'Comment\tNames\nnot torsemide\t"furosemide, water pill"',
        "Ward 4 shorthand\nName,Synonym\nfurosemide,water pill",
        '"Shorthand, ward 4",,\nExported: 2027-03-04,,\n,,\nname,synonym,comment\nfurosemide,water pill,not torsemide',
        "Shorthand, ward 4\n\nDrug;Notes, if any;Ward shorthand;Comment\nfurosemide;;water pill;not torsemide, ever",
        ",Ward 4 shorthand,\n,Name,Synonym\n,furosemide,water pill",
    ],
)
def test_no_title_header_or_remark_is_a_synonym(saved, written):
    assert read_synonyms(saved(written)) == (("furosemide", "water pill"),)


def test_a_first_row_of_names_is_not_taken_for_a_header(saved):
    assert read_synonyms(saved("infectious diseases, ID")) == (("infectious diseases", "ID"),)


def test_names_are_not_taken_for_a_title(saved):
    assert len(read_synonyms(saved("furosemide = water pill\npregnancy test, hCG test"))) == 2
    assert len(read_synonyms(saved("furosemide,water pill\nname,synonym\nINR,clot check"))) == 2
    with pytest.raises(Problem, match="line 1 has one name only"):
        read_synonyms(saved("furosemide\nINR, clot check"))
    with pytest.raises(Problem, match="line 2 has one name only"):
        read_synonyms(saved("furosemide = water pill\nTests\nINR = clot check"))


@pytest.mark.parametrize(
    ("row", "cause"), [("furosemide,,loop", "line 2 has one name only"), ('a,b,"open\nc,d,e', "is not valid CSV")]
)
def test_a_faulty_row_of_synonyms_is_named(saved, row, cause):
    with pytest.raises(Problem, match=cause):
        read_synonyms(saved(f"name,synonym,comment\n{row}"))


@pytest.mark.parametrize("patient", ["42", "42.0", "1.23457E+11"])
def test_an_id_that_a_spreadsheet_made_a_number_is_not_passed_over(saved, patient):
    predicted = SimpleNamespace(patient="Patient/0042", encounter="", names=("sepsis",))
    risks = SimpleNamespace(predictions=[predicted], outcomes=Outcomes([]))
    news, counts = outcome_import.read(saved("patient,outcome\n0042,1\n43,0\n"), risks, "sepsis", ())
    assert (len(news), counts["not_predicted"]) == (1, 1)
    with pytest.raises(Problem, match=r"row 2: .* save the column as text"):
        outcome_import.read(saved(f"patient,outcome\n{patient},1\n"), risks, "sepsis", ())
