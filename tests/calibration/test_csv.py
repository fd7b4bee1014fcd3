"""`readback calibration FILE`."""

import sys

import pytest

from readback_proxy.base.errors import Problem
from readback_proxy.calibration import from_csv
from support.product import readback


def read(tmp_path, content, encoding="utf-8"):
    (tmp_path / "p.csv").write_bytes(content.encode(encoding))
    return from_csv.read(tmp_path / "p.csv")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [
        "probability,outcome\n0.8,1\n0.125,0\n0.5,\n",
        "sep=;\r\n Probability ;OUTCOME\r\n0,8;TRUE\r\n\r\n0,125;false\r\n;\r\n0,5\r\n",
        "Ward é, March\n\nnote\toutcome\tprobability\na, b\tyes\t80%\n\tNo\t12,5\xa0%\n\tNA\t50%",
        'Probability (%),outcome,\r80,1.0,\r"12,5",0.0,\r50,,',
        "probability,outcome\n8E-01,1\nprobability,outcome\n.125,0\n0.5,#N/A",
        "Outcome, March\nprobability;outcome;Name, first\n0,8;1;a, b, c\n0,125;0;\n0,5;;",
        "probability,outcome,a;b|c\n0.8,1,;;;\n0.125,0,\n0.5,,",
        '"Probability\n(%)"|outcome\n80|1\n12,5|0\n50|',
        "sep=:\nprobability:outcome\n0,8:1\n0,125:0\n0,5:",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content, encoding):
    rows, left_out, _ = read(tmp_path, content, encoding)
    assert [(row.probability, row.happened) for row in rows] == [(0.8, True), (0.125, False)]
    assert left_out["outcome_unknown"] == sum(left_out.values()) == 1


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("1.2,1", "outside 0 to 1"),
        ("-0.1,", "outside 0 to 1"),
        ("120%,1", "outside 0 to 100%"),
        ("NaN,1", "not a number"),
        ("inf,1", "not a number"),
        ("0.5,2", "not 1 or 0"),
        ("0,1,1", "more cells"),
        ('0.5,"1', "never closed"),
        ('0.5,"5 ft\n0.1,0\n0.2,"6 ft', "never closed"),
    ],
)
def test_a_wrong_value_is_refused_with_its_row(tmp_path, row, problem):
    with pytest.raises(Problem, match=f"p.csv, row 4: .*{problem}"):
        read(tmp_path, f"probability,outcome\n0.5,1\n\n{row}\n0.5,0\n")


@pytest.mark.parametrize("content", ["", "0.5,1", "probability,outcome\n", "probability,outcome,Outcome\n1,1,0"])
def test_a_file_with_no_clear_header_or_no_rows_is_refused(tmp_path, content):
    with pytest.raises(Problem):
        read(tmp_path, content)


def test_a_note_may_span_lines_and_hold_quotes(tmp_path):
    rows, _, _ = read(tmp_path, 'probability;outcome;note\n0.5;1;"one\ntwo";\n0.2;0;"5 ft" tall\n0.1;0;6" wide\n')
    assert [row.probability for row in rows] == [0.5, 0.2, 0.1]


@pytest.mark.parametrize(("heading", "reported"), [("inputs", "other"), ("input", "")])
def test_a_prompt_is_never_taken_for_a_kind_of_input(tmp_path, heading, reported):
    [row], _, _ = read(tmp_path, f"probability,outcome,{heading}\n0.5,1,Ada Quill; MRN 448812\n")
    assert row.inputs == reported


def test_two_spellings_are_one_outcome_and_a_repeated_case_is_noted(tmp_path):
    content = "probability,outcome,case,outcome_name\n0.5,1,a,In-hospital mortality\n0.6,1,a,in_hospital_death\n"
    rows, _, [note] = read(tmp_path, content)
    assert {row.outcome for row in rows} == {"In-hospital mortality"}
    assert "repeat an agent's case: 1" in note


async def test_the_command_gives_the_figures_and_a_page_that_names_no_case(tmp_path):
    rows = ["0.9,1,<b>,MRN-71,labs+notes", "0.2,0,<b>,MRN-72,Notes; labs", "0.4,1,c,MRN-71,", "0.6,0,C,MRN-72,"]
    (path := tmp_path / "p.csv").write_text("\n".join(["probability,outcome,agent,case,inputs", *rows]))
    result = await readback("calibration", path, "--json", "--html", page := tmp_path / "p.html")
    assert (result.code, result.errors, result.json["auroc"]["value"]) == (0, "", 0.75)
    assert all(list(result.json[key]) == ["value", "low", "high"] for key in ("auroc", "auprc", "brier", "ece"))
    assert [one["name"] for one in result.json["by_inputs"]] == ["labs+notes", "unknown"]
    assert [one["name"] for one in result.json["by_agent"]] == ["<b>", "c"]
    assert "their vote" in (html := page.read_text())
    assert not any(text in html + result.out for text in ("MRN", "<td><b>"))
    assert "their vote" in (await readback("calibration", path)).out


async def test_the_command_refuses_in_one_line(tmp_path):
    (path := tmp_path / "p.csv").write_text("probability,outcome\n85,1\n")
    result = await readback("calibration", path, "--json")
    assert (result.code, result.out, result.errors.count("\n")) == (2, "", 1)
    assert "row 2" in result.errors


async def test_help_and_serving_import_neither_numpy_nor_fhirpath():
    script = "import sys, readback_proxy.cli, readback_proxy.app; print({'numpy', 'fhirpathpy'} & set(sys.modules))"
    assert (await readback("-c", script, command=(sys.executable,))).out == "set()\n"


def test_a_label_is_the_same_however_it_was_typed(tmp_path):
    cells = ["Ward  bot,labs+notes", "ward bot.,Notes + labs.", "WARD BOT,labs and notes", "Ward bot,her INR was 5"]
    rows, _, notes = read(tmp_path, "agent,inputs,probability,outcome\n" + "".join(f"{c},0.5,1E+00\n" for c in cells))
    assert {(row.agent, row.happened) for row in rows} == {("Ward  bot", True)}
    assert [row.inputs for row in rows] == ["labs+notes"] * 3 + ["other"]
    assert "count as `other`: 1" in notes[0]
