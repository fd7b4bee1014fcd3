"""What Readback needs to know of a provider's API."""

from collections.abc import Callable
from typing import Any, NamedTuple

from readback_rules.conversation.messages import Answer, Assembly, Message, Question

Body = dict[str, Any]


class Prompt(NamedTuple):
    """A question of Readback's own. It offers no tool and continues nothing, so the model can only answer."""

    instructions: str
    text: str
    schema: Body  # of the answer, for an API that can be held to one


class Dialect(NamedTuple):
    name: str  # also that of its shape in `inert.txt`
    path: str  # a regular expression for the end of its paths
    question: Callable[[Body], Question]
    answer: Callable[[Body], Answer | None]
    stream: Callable[[], Assembly]
    # The body that asks a prompt, given the plain values of one that the agent sent. None if it cannot be asked.
    prompt: Callable[[Body, Prompt], Body | None]
    # The messages of a transcript. None if nothing in it marks it as this API's.
    transcript: Callable[[list[Body]], list[Message] | None] = lambda _: None
    key_header: str = "Authorization"
