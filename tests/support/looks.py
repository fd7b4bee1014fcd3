"""Plays a check against scripted replies."""

from readback_rules.events import AnswerDetail, Answered
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.answers import read_answers
from readback_rules.fhir.bodies import dump
from readback_rules.fhir.references import References
from readback_rules.fhir.writes import read_intent
from readback_rules.verdicts.case import Attribute, Case, ConcurrentWrite, FindOwner, Owner, PriorState, Read, Reply
from readback_rules.verdicts.check import read_back

BASE = Base("https://ehr.example/fhir")
NOW = 1_800_000_000  # 2027-01-15T08:00:00Z


def cases(request, body, status, answer=None, **headers):
    method, _, path = request.partition(" ")
    intent = read_intent(method, path.split("/") if path else [], "", {}, dump(body), BASE)
    answered = Answered(
        subject="x", status=status, handed=status, detail=AnswerDetail(headers=headers), body=dump(answer)
    )
    return [
        Case(write=write, base=BASE, sent_at=NOW, answer=answer, references=References(BASE.names))
        for write, answer in zip(intent.writes, read_answers(intent, answered), strict=True)
    ]


def concurrent_write(request, body, status, began=0.0, before=None, **headers):
    """Another write, which was sent `began` seconds after the one that is checked, and took 0.3 s."""
    [case] = cases(request, body, status, **headers)
    case.prior_state = before and PriorState([before])
    return ConcurrentWrite("other", case, began, began + 0.3)


def played(case, server, settled=True, taken=(), concurrent=()):
    """`server` gives the status and content for a target. The result is the judgement, and the targets read.

    `taken` are the resources and versions that are credited to other writes.
    """
    steps, result, asked = read_back(case, settled), None, []
    try:
        while True:
            command = steps.send(result)
            result = list(concurrent)
            if isinstance(command, Attribute):
                result = command.key not in taken
            elif isinstance(command, FindOwner):
                result = Owner("other" if concurrent else "finished") if command.key in taken else None
            elif isinstance(command, Read):
                asked.append(command.target.removeprefix("/fhir/"))
                status, content = server(asked[-1])
                result = Reply(status=status, body=dump(content))
    except StopIteration as end:
        return end.value, asked
