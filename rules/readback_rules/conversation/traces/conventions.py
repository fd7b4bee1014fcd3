"""Which convention a span follows."""

from collections.abc import Callable

from readback_rules.conversation.traces import gen_ai, open_inference, open_llmetry, vercel
from readback_rules.conversation.traces.reading import Attributes, ToolRun, Turn

Read = Callable[[Attributes], Turn | ToolRun]

FLATTENING: tuple[Read, ...] = (open_inference.read, open_llmetry.read)  # one message takes several attributes
_ALL: tuple[tuple[Callable[[Attributes], bool], Read], ...] = (
    (lambda attributes: gen_ai.INPUT in attributes and gen_ai.is_its(attributes), gen_ai.read),
    (vercel.is_its, vercel.read),
    (open_inference.is_its, open_inference.read),
    (open_llmetry.is_its, open_llmetry.read),
    (gen_ai.is_its, gen_ai.read),  # last, since the others borrow its names for all but the content
)


def of(attributes: Attributes) -> Read | None:
    """Return the reader for a span, or None if the span is not about a model or a tool."""
    return next((read for is_its, read in _ALL if is_its(attributes)), None)
