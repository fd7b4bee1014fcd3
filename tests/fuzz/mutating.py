"""Inputs that are nearly valid: a sample with some bytes spliced, or with some part of its JSON replaced."""

from decimal import Decimal

from fuzz.targets import json_in
from readback_rules.fhir.bodies import dump
from support.garbling import anything

_PIECES = [
    *(bytes([byte]) for byte in b"\"\\{}[]<>/&;:,.=|%?#*-+()' \t\r\n\x00\xff"),
    *map(
        str.encode, ("²", "٣", "İ", "ß", "\u2028", "\ufeff", "\\ud800", "1e999999999", "9" * 5000, "0000", "%ff", "//[")
    ),
]
_NUMBERS = (Decimal("1e999999"), Decimal("-1e-999999"), 10**30, 0, -1)


def mutated(chance, samples):
    data = chance.choice(samples)
    for _ in range(chance.randint(1, 3)):
        head, gap, body = data.rpartition(b"\n\n")
        if isinstance(content := json_in(body), dict | list) and chance.random() < 0.7:
            data = head + gap + dump(_changed(chance, content))
        else:
            data = _spliced(chance, data, samples)
    return data


def _spliced(chance, data, samples):
    other, at = chance.choice(samples), chance.randint(0, len(data))
    start = chance.randint(0, len(other))
    piece = chance.choice([chance.choice(_PIECES), other[start : start + chance.randint(0, 40)], chance.randbytes(1)])
    return data[:at] + piece + data[at + chance.choice([0, 0, 1, 2, 10]) :]


def _changed(chance, node):
    if isinstance(node, dict | list) and node and chance.random() < 0.9:
        place = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if chance.random() < 0.05:
            del node[place]
        else:
            node[place] = _changed(chance, node[place])
        return node
    if isinstance(node, str) and chance.random() < 0.6:
        inner = json_in(raw := node.encode())
        raw = dump(_changed(chance, inner)) if isinstance(inner, dict) else _spliced(chance, raw, [raw])
        return raw.decode(errors="replace")
    return chance.choice([anything(chance), anything(chance), [node], chance.choice(_NUMBERS)])
