"""Storing lists of dataclasses as Parquet, and arrays as safetensors."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from pita_core.files import damaged, replacing

T = TypeVar("T")


def write_records(path: Path, kind: Any, records: Sequence[object]) -> None:
    columns = {f.name: [getattr(record, f.name) for record in records] for f in fields(kind)}
    with replacing(path) as draft:
        pq.write_table(pa.table(columns), draft, compression="zstd", write_page_checksum=True)


def read_records(path: Path, kind: type[T]) -> list[T]:
    with _naming_damage(path):
        table = pq.ParquetFile(path, page_checksum_verification=True).read()
        return [kind(**row) for row in table.to_pylist()]


def read_batches(path: Path, columns: Sequence[str]) -> Iterator[Any]:
    """Arrow batches of some columns of a large file."""
    with _naming_damage(path):
        yield from pq.ParquetFile(path).iter_batches(batch_size=5000, columns=list(columns))


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    with replacing(path) as draft:
        draft.write_bytes(
            save({name: np.asarray(array, order="C") for name, array in arrays.items()})
        )


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    with _naming_damage(path):
        return dict(load_file(path))


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, SafetensorError, OSError) as error:
        raise damaged(path, error) from error
