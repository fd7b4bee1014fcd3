"""Amazon Bedrock's InvokeModel, whose bodies are the model's own: Anthropic's, Converse's for Nova, or OpenAI's chat.

The form is told from the body, since the ARN of an inference profile does not name its model.
"""

from typing import Any

from readback_rules.conversation.messages import Answer, Assembly, Message, Question
from readback_rules.conversation.providers import anthropic, bedrock_converse, openai_chat
from readback_rules.conversation.providers.dialect import Body, Dialect, Prompt
from readback_rules.fhir.bodies import dicts


def question(body: Body) -> Question:
    if "anthropic_version" in body:
        return anthropic.question(body)
    is_nova = bedrock_converse.is_its_form(dicts(body.get("messages")))
    return bedrock_converse.question(body) if is_nova else openai_chat.question(body)


def answer(body: Body) -> Answer | None:
    return anthropic.answer(body) or bedrock_converse.answer(body) or openai_chat.answer(body)


class Stream:
    def __init__(self) -> None:
        self._inner: Assembly | None = None

    def take(self, event: Any) -> Answer | None:
        if self._inner is None:
            form = anthropic if "type" in event else openai_chat if "choices" in event else bedrock_converse
            self._inner = form.Stream()
        return self._inner.take(event)

    def so_far(self) -> Answer:
        return self._inner.so_far() if self._inner else Answer(Message("assistant"), is_whole=False)


def _prompt(asked: Body, prompt: Prompt) -> Body | None:
    return anthropic.DIALECT.prompt(asked, prompt) if "anthropic_version" in asked else None


DIALECT = Dialect("invoke", "/model/.+/invoke(?:-with-response-stream)?", question, answer, Stream, _prompt)
