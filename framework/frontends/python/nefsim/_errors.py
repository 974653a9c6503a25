"""Gives the package's exceptions the error codes of the C++ library."""

from typing import Any, Literal, TypeVar

from nefsim import _core

# The enumerators of nef::ErrorCode that Python code raises.
ErrorCode = Literal[
    "conflict",
    "duplicate_name",
    "invalid_output",
    "invalid_state",
    "invalid_type",
    "invalid_value",
    "unknown_name",
    "unsupported",
]
ErrorT = TypeVar("ErrorT", bound=Exception)


def add_error_code(code: ErrorCode, error: ErrorT) -> ErrorT:
    """Set `error.code`, append " [code]" to the message, and return `error`."""
    error.args = (f"{error.args[0]} [{code}]",)
    vars(error)["code"] = code
    return error


def convert_error(error: _core.Error, error_type: type[ErrorT], **arguments: Any) -> ErrorT:
    """Return an `error_type` with the message and code of `error`, constructed with `arguments`."""
    converted_error = error_type(str(error), **arguments)
    vars(converted_error)["code"] = error.code
    return converted_error
