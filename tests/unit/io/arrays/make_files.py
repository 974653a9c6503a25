"""Writes files/ with NumPy, so that the reader is tested on bytes that it did not produce."""

import io
import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

FILES = Path(__file__).parent / "files"
CUBE = np.arange(24).reshape(2, 3, 4)


def encode_npy(array: Any, version: tuple[int, int]) -> bytes:
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def make_arrays_of_every_dtype() -> dict[str, Any]:
    arrays = {}
    for code in ["f8", "f4", "f2", "i8", "i4", "i2", "i1", "u8", "u4", "u2", "u1"]:
        values = {"f": (CUBE - 5) / 4, "i": CUBE - 5, "u": CUBE * 11}[code[0]]
        arrays[f"{code} little"] = values.astype(f"<{code}")
        arrays[f"{code} big fortran"] = np.asfortranarray(values.astype(f">{code}"))
    return arrays | {"b1": CUBE % 3 == 0}


def write_streamed_archive() -> None:
    """Info-ZIP writes data descriptors to a pipe, yet also some sizes in the local headers."""
    with tempfile.TemporaryDirectory() as directory:
        np.save(Path(directory) / "a.npy", np.array([1.0, 2.0]))
        np.save(Path(directory) / "b.npy", np.float64(3))
        command = ["zip", "-qX", "-", "a.npy", "b.npy"]
        (FILES / "streamed.npz").write_bytes(subprocess.check_output(command, cwd=directory))


if __name__ == "__main__":
    np.savez_compressed(FILES / "types.npz", **make_arrays_of_every_dtype())
    np.save(FILES / "matrix.npy", np.array([[1.5, -2, 3], [4, 5, 6]]))
    np.savez(FILES / "single.npz", np.array([1.5, -2, 3]))
    write_streamed_archive()
    edge_cases: dict[str, Any] = {
        "重み": np.array([1.0, 2.0]),
        "scalar": np.float64(2.5),
        "empty": np.zeros((0, 3)),
        "half": np.array([2.0**-24, 65504, -np.inf], dtype="f2"),
        "nan": np.array([[0, 1, 2], [3, 4, np.nan]]),
        "complex": np.array([1j]),
        "text": np.array(["a"]),
        "objects": np.array([None]),
        "records": np.zeros(1, dtype=[("a", "f8")]),
    }
    np.savez_compressed(FILES / "odd.npz", **edge_cases)
    with zipfile.ZipFile(FILES / "odd.npz", "a") as archive:
        for major in (2, 3):
            archive.writestr(f"version{major}.npy", encode_npy(np.array([7.0]), (major, 0)))
