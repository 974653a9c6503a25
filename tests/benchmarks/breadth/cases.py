"""Reads cases.yaml."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

SIZES = ("small", "large")
Entry = dict[str, Any]


def substitute_params(value: Any, params: Entry) -> Any:
    """Return `value` with each string that equals a key of `params` replaced by its value."""
    if isinstance(value, dict):
        return {key: substitute_params(item, params) for key, item in value.items()}
    if isinstance(value, list):
        return [substitute_params(item, params) for item in value]
    return params.get(value, value)


@dataclass(frozen=True)
class Case:
    family: str
    component: str
    size: str
    model: Entry
    params: Entry
    nengo_params: Entry

    @property
    def name(self) -> str:
        return f"{self.family}: {self.component}"

    def format_integer_params(self) -> list[str]:
        return [f"{key}={int(v)}" for key, v in self.params.items() if isinstance(v, int)]

    def write_model(self, file: Path, for_nengo: bool = False) -> Path:
        params = self.params | (self.nengo_params if for_nengo else {})
        model = substitute_params(self.model, {"part": params.pop("part", None)})
        file.write_text(yaml.safe_dump({"params": params, **model}, sort_keys=False))
        return file


def read_cases() -> Iterator[Case]:
    families = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
    for name, family in families.items():
        for component, raw_case in family["cases"].items():
            is_long_form = isinstance(raw_case, dict) and raw_case.keys() <= {
                "params",
                "nengo",
                *SIZES,
            }
            case = raw_case if is_long_form else {"params": {"part": raw_case}}
            for size in (size for size in SIZES if case.get(size, {}) is not None):
                params = family.get(size, {}) | case.get(size, {})
                params |= family.get("params", {}) | case.get("params", {})
                yield Case(name, component, size, family["model"], params, case.get("nengo", {}))
