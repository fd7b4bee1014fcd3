"""Works out the expected result of a JSON Patch, a FHIRPath Patch or a JSON Merge Patch."""

import copy
import re
from typing import Any

import jsonpatch
import jsonpointer

from readback_rules.changes import fhirpath_patch
from readback_rules.changes.fhirpath_patch import Inapplicable
from readback_rules.fhir.bodies import Resource, dicts, text

MAX_COPIES = 8  # each `copy` step can double a resource
_JSON_PATCH_ERRORS = jsonpatch.JsonPatchException, jsonpointer.JsonPointerException, TypeError, LookupError, ValueError


def apply(patch: Any, earlier: Resource, stored: Resource) -> Resource:
    """Return the result of patching the prior state. `stored` is used only to learn the names of choice elements."""
    if isinstance(patch, list) and sum(step.get("op") == "copy" for step in dicts(patch)) > MAX_COPIES:
        raise Inapplicable("has too many copy steps")
    return _patched(patch, earlier, stored, is_reapplied=False)


def reapply(patch: Any, stored: Resource) -> Resource:
    """Apply whatever part of the patch the stored resource lacks. If the patch took effect, nothing changes.

    Use this when the prior state is unknown. A step whose effect depends on that state raises `Inapplicable`.
    """
    return _patched(patch, stored, stored, is_reapplied=True)


def _patched(patch: Any, resource: Resource, stored: Resource, *, is_reapplied: bool) -> Resource:
    result = copy.deepcopy(resource)
    if isinstance(patch, list):
        json_step = _reapply_json_step if is_reapplied else _apply_json_step
        for step in patch:
            result = json_step(result, step)
    elif patch.get("resourceType") == "Parameters":
        fhirpath_step = fhirpath_patch.reapply_step if is_reapplied else fhirpath_patch.apply_step
        for step in fhirpath_patch.steps(patch):
            fhirpath_step(step, result, stored)
    else:
        result = _merged(result, patch)
    return result


def changes(patch: Any) -> list[tuple[str, Any]]:
    """Return each path that a patch sets, with its new value, or with None if the patch removes it."""
    if isinstance(patch, list):
        steps = [step for step in dicts(patch) if step.get("op") in ("add", "replace", "remove")]
        paths = (re.sub(r"/(\d+)\b", r"[\1]", text(step, "path") or "").replace("/", ".") for step in steps)
        return [(path.removeprefix("."), step.get("value")) for path, step in zip(paths, steps, strict=True)]
    if not isinstance(patch, dict) or patch.get("resourceType") != "Parameters":
        return list(patch.items()) if isinstance(patch, dict) else []
    try:
        return [step.change() for step in fhirpath_patch.steps(patch) if step.kind != "move"]
    except Inapplicable:
        return []


def _apply_json_step(resource: Resource, step: Any) -> Resource:
    try:
        result = jsonpatch.apply_patch(resource, [copy.deepcopy(step)], in_place=True)
    except _JSON_PATCH_ERRORS as error:
        raise Inapplicable("does not fit the resource") from error
    if not isinstance(result, dict):
        raise Inapplicable("does not leave a resource")
    return result


def _reapply_json_step(resource: Resource, step: Any) -> Resource:
    if not isinstance(step, dict):
        raise Inapplicable("has a step that is no object")
    op, path = text(step, "op"), text(step, "path") or ""
    if op == "test":
        return resource
    parent, _, name = path.rpartition("/")
    in_list = name == "-" or name.isdigit()
    if op not in ("add", "replace", "remove") or (op == "remove" and in_list):
        raise Inapplicable("has a step that cannot be judged without the earlier state")
    try:
        present = jsonpointer.resolve_pointer(resource, parent if in_list else path, None)
    except (jsonpointer.JsonPointerException, TypeError) as error:
        raise Inapplicable("does not fit the resource") from error
    if op == "remove":
        return resource if present is None else _apply_json_step(resource, step)
    if not in_list:
        return _apply_json_step(resource, {**step, "op": "add"})
    if not isinstance(present, list):
        return _apply_json_step(resource, {"op": "add", "path": parent, "value": [step.get("value")]})
    if op == "add" and fhirpath_patch.contains(present, step.get("value")):
        return resource
    return _apply_json_step(resource, step)


def _merged(target: Any, patch: Any) -> Any:
    """Apply a JSON Merge Patch (RFC 7396)."""
    if not isinstance(patch, dict):
        return patch
    target = target if isinstance(target, dict) else {}
    merged = {**target, **{name: _merged(target.get(name), value) for name, value in patch.items()}}
    return {name: value for name, value in merged.items() if value is not None}
