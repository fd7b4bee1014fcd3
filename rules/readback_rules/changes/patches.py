"""What a patch should make of a resource: JSON Patch, FHIRPath Patch and JSON Merge Patch."""

import copy
import re
from typing import Any

import jsonpatch
import jsonpointer

from readback_rules.changes import fhirpath_patch
from readback_rules.changes.fhirpath_patch import Inapplicable
from readback_rules.fhir.bodies import Resource, dicts, text

MAX_COPIES = 8  # each `copy` step can double a resource


def apply(patch: Any, earlier: Resource, stored: Resource) -> Resource:
    """The resource that the patch makes of the earlier one. `stored` only shows how choice elements are named."""
    result = copy.deepcopy(earlier)
    if isinstance(patch, list):
        if sum(step.get("op") == "copy" for step in dicts(patch)) > MAX_COPIES:
            raise Inapplicable("has too many copy steps")
        for step in patch:
            result = _apply_json_step(result, step)
    elif patch.get("resourceType") == "Parameters":
        for step in fhirpath_patch.steps(patch):
            fhirpath_patch.apply_step(step, result, stored)
    else:
        result = _merged(result, patch)
    return result


def reapply(patch: Any, stored: Resource) -> Resource:
    """Do to the stored resource whatever the patch has yet to do to it: nothing, if the patch took effect.

    This serves when the earlier state is not known. Steps whose effect depends on that state cannot be judged.
    """
    result = copy.deepcopy(stored)
    if isinstance(patch, list):
        for step in patch:
            result = _reapply_json_step(result, step)
    elif patch.get("resourceType") == "Parameters":
        for step in fhirpath_patch.steps(patch):
            fhirpath_patch.reapply_step(step, result, stored)
    else:
        result = _merged(result, patch)
    return result


def changes(patch: Any) -> list[tuple[str, Any]]:
    """The paths that a patch sets, each with its value, or with None if it is removed."""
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
    except (
        jsonpatch.JsonPatchException,
        jsonpointer.JsonPointerException,
        TypeError,
        LookupError,
        ValueError,
    ) as error:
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
    """RFC 7396."""
    if not isinstance(patch, dict):
        return patch
    target = target if isinstance(target, dict) else {}
    merged = {**target, **{name: _merged(target.get(name), value) for name, value in patch.items()}}
    return {name: value for name, value in merged.items() if value is not None}
