"""What is written out from the list of kinds: the JSON Schemas, and the fields of `Hints` for type checkers.

`python -m derender.pipeline.schema FOLDER` writes the schemas into the folder, and the stub into `kinds`.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from derender import kinds
from derender.kinds.registry import KINDS, all_kinds
from derender.pipeline.hints import Hints
from derender.pipeline.reading import Reading
from derender.scene.base import Value

STUB = Path(kinds.__file__).with_name("hint_fields.pyi")


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False  # A title that only repeats the field's name says nothing.


def schemas() -> dict[str, str]:
    """Each schema's text, by its file's name."""
    both = {"reading.schema.json": _reading(), "hints.schema.json": _schema(Hints)[0]}
    return {name: json.dumps(schema, indent=1) + "\n" for name, schema in both.items()}


def stub() -> str:
    types: dict[str, type] = {kind.name: kind.hints for kind in all_kinds() if kind.hints}
    imports = sorted(f"from {one.__module__} import {one.__name__}" for one in (*types.values(), Value))
    fields = (f"    {name}: {one.__name__} | None = None" for name, one in types.items())
    return "\n".join(["# Written by `make docs`.", *imports, "", "class OfKinds(Value):", *fields, ""])


def _schema(model: type[Value], *parts: type[Value]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """And a reference to each part, which is not by its bare name if another model has that too."""
    refs, whole = models_json_schema([(m, "validation") for m in (model, *parts)], schema_generator=_Untitled)
    top = whole["$defs"].pop(model.__name__)
    top["properties"]["kind"]["enum"] = [*KINDS, None]
    return {"$schema": _Untitled.schema_dialect, **top, **whole}, [refs[part, "validation"] for part in parts]


def _reading() -> dict[str, Any]:
    """The model knows `structure` only by its base. The list of kinds says which it is for each `kind`."""
    schema, refs = _schema(Reading, *(kind.structure for kind in all_kinds()))
    del schema["$defs"]["Structure"]
    schema["properties"]["structure"] = {"type": ["object", "null"], "description": "By kind."}
    schema["allOf"] = [
        {
            "if": {"properties": {"kind": {"const": kind}}, "required": ["kind"]},
            "then": {"properties": {"structure": ref}},
        }
        for kind, ref in zip(KINDS, refs, strict=True)
    ]
    return schema


if __name__ == "__main__":
    for name, text in schemas().items():
        (Path(sys.argv[1]) / name).write_text(text, encoding="utf-8")
    STUB.write_text(stub(), encoding="utf-8")
