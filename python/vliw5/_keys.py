"""Nested dictionaries, and the same with dots in their keys."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any


class Nested(dict[str, Any]):
    """It also takes keys with dots, as the docs write them: "gflops.dp" for ["gflops"]["dp"]."""

    def __missing__(self, key: str) -> Any:
        parent, dot, rest = str(key).partition(".")
        if dot and isinstance(child := super().get(parent), Mapping) and rest in child:
            return child[rest]
        raise KeyError(key)

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or self.get(str(key), self) is not self

    def get(self, key: str, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default


def read_json(text: str | bytes) -> Any:
    return json.loads(text, object_hook=Nested)


def nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    nested = Nested()
    for key, value in flat.items():
        *parents, last = key.split(".")
        place = nested
        for parent in parents:
            place = place.setdefault(parent, Nested())
        place[last] = value
    return nested


def flatten(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        if isinstance(value, Mapping):
            flat.update(flatten(value, f"{prefix}{key}."))
        else:
            flat[f"{prefix}{key}"] = value
    return flat
