"""Checks and evaluates FHIRPath with fhirpathpy and the R4 model. That library is slow to load, so it loads late.

The library silently skips what it cannot parse, and notices an unknown name only when evaluation reaches it. So each
expression is checked here first.
"""

import functools
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any

from readback_rules.fhir.bodies import Resource

Node = dict[str, Any]
Evaluator = Callable[[str, Resource, dict[str, Any]], list[Any]]
# A context manager that takes a rule's name. Inside it, `evaluator` raises `LimitExceeded` once that rule's time is up.
TimeLimit = Callable[[str], AbstractContextManager[None]]

evaluator: ContextVar[Evaluator | None] = ContextVar("evaluator", default=None)

_CLOCK_FUNCTIONS = ("now", "today", "timeOfDay")
_REGEX_FUNCTIONS = ("matches", "replaceMatches")
_PLAIN_PATH = re.compile(r"[A-Za-z]\w*(\.[A-Za-z]\w*)*")
_PLAIN_TEXT = re.compile(r"'([\w .:/-]+)'", re.ASCII)
_MAX_LENGTH = 4000


class ExpressionFailed(Exception):
    """An expression failed on a resource, as when it compares a list. The cause is dropped, since it quotes data."""


class LimitExceeded(Exception):
    """A rule's expressions need more time or memory than they are allowed."""


class Expression:
    def __init__(self, text: str, variables: Collection[str] | None = None) -> None:
        """Raise ValueError if the expression is invalid, or if `variables` is given and it uses any other variable."""
        from fhirpathpy.engine.invocations import invocation_registry

        self.text, self.tree = text, _parsed(text)
        for node in _nodes(self.tree):
            name = next(_names(node), "") if node.get("type") in ("Functn", "ExternalConstant") else ""
            if name and node["type"] == "Functn" and (name not in invocation_registry or name in _CLOCK_FUNCTIONS):
                raise ValueError(f"the function {name}() is not supported")
            if node.get("type") == "Functn" and name in _REGEX_FUNCTIONS and node["children"][1:]:
                _check_pattern(name, node["children"][1]["children"][0])
            known = ("context", "resource", "ucum", *(variables or ()))
            if name and node["type"] == "ExternalConstant" and variables is not None and name not in known:
                raise ValueError(f"there is no %{name} here; use %{', %'.join(known[1:])}")
        # A resource must contain these strings for the expression to be true.
        self.needs = frozenset(_required_strings(self.tree["children"][0]))

    def values(self, resource: Resource, **variables: Any) -> list[Any]:
        """Evaluate the expression. This may raise `ExpressionFailed`, and under a time limit `LimitExceeded`."""
        used = {name: value for name, value in variables.items() if name in self.text}
        limited = evaluator.get()
        return limited(self.text, resource, used) if limited else self.evaluate(resource, used)

    def evaluate(self, resource: Resource, variables: dict[str, Any]) -> list[Any]:
        """Evaluate the expression in this process, with no time limit."""
        from fhirpathpy import apply_parsed_path
        from fhirpathpy.models import models

        try:
            return list(apply_parsed_path(resource, self.tree, {"resource": resource} | variables, models["r4"]))
        except (MemoryError, RecursionError):
            raise
        except Exception:
            raise ExpressionFailed from None

    def holds(self, resource: Resource, **variables: Any) -> bool:
        """Whether the expression is true. As in a FHIR invariant, an empty result counts as false."""
        found = self.values(resource, **variables)
        return bool(found) and not all(value is False for value in found)


@functools.lru_cache(4096)
def expression(text: str, variables: tuple[str, ...] | None = None) -> Expression:
    return Expression(text, variables)


def strings(node: Any) -> Iterator[str]:
    """Yield every string in a resource, to compare with `Expression.needs`."""
    stack = [node]
    while stack:
        if isinstance(one := stack.pop(), str):
            yield one
        elif isinstance(one, dict | list):
            stack += one.values() if isinstance(one, dict) else one


def _parsed(text: str) -> Node:
    from antlr4 import CommonTokenStream, InputStream, Token
    from antlr4.error.ErrorListener import ErrorListener
    from fhirpathpy.parser import FHIRPathLexer, FHIRPathParser, parse

    class RaisingListener(ErrorListener):  # type: ignore[misc]
        def syntaxError(self, recognizer: Any, symbol: Any, line: int, column: int, message: str, error: Any) -> None:
            rest = " ".join(text.splitlines()[line - 1 :])[column:].strip()
            raise ValueError(f"it is not valid FHIRPath from {rest[:30]!r} on" if rest else "it ends too early")

    if len(text) > _MAX_LENGTH:
        raise ValueError(f"it is longer than {_MAX_LENGTH} characters")
    parser = FHIRPathParser(tokens := CommonTokenStream(lexer := FHIRPathLexer(InputStream(text))))
    for part in (lexer, parser):
        part.removeErrorListeners()
        part.addErrorListener(RaisingListener())
    try:
        parser.expression()
        if (left := tokens.LT(1)).type != Token.EOF:
            RaisingListener().syntaxError(None, None, left.line, left.column, "", None)
        tree: Node = parse(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return tree


def _check_pattern(function: str, argument: Node) -> None:
    from fhirpathpy import apply_parsed_path

    if [node["type"] for node in _nodes(argument)] == ["TermExpression", "LiteralTerm", "StringLiteral"]:
        try:
            re.compile(apply_parsed_path({}, {"children": [argument]})[0])
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"the pattern of {function}() is not a valid regular expression ({error})") from None


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node.get("children", ()):
        yield from _nodes(child)


def _names(node: Node) -> Iterator[str]:
    return (one["text"].strip("`") for one in _nodes(node) if one.get("type") == "Identifier")


def _required_strings(node: Node) -> Iterator[str]:
    """Yield the strings that a resource must contain to satisfy an expression.

    This understands `A and B`, `path = 'text'` and `path.where(A).exists()`. Most rules are about one code, so orders
    without that code can skip the slow library.
    """
    kind, children = node["type"], node.get("children", [])
    if kind == "AndExpression":
        yield from (needed for child in children for needed in _required_strings(child))
    elif kind == "EqualityExpression" and node["terminalNodeText"] == ["="]:
        path, value = (child.get("text", "") for child in children)
        if _PLAIN_PATH.fullmatch(path) and (text := _PLAIN_TEXT.fullmatch(value)):
            yield text[1]
    elif _arguments_of(node, "exists") == [] and (condition := _arguments_of(children[0], "where")):
        is_own = _PLAIN_PATH.fullmatch(children[0]["children"][0].get("text", ""))
        yield from _required_strings(condition[0]) if is_own else ()


def _arguments_of(node: Node, name: str) -> list[Node] | None:
    """Return the arguments if the node ends with a call of the named function, or else None."""
    if node["type"] != "InvocationExpression" or node["children"][1]["type"] != "FunctionInvocation":
        return None
    called, *arguments = node["children"][1]["children"][0]["children"]
    return (arguments[0]["children"] if arguments else []) if called["text"] == name else None
