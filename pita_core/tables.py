"""Reading and writing tables as people and spreadsheets save them, within stated limits."""

import codecs
import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import ijson

from pita_core.errors import PitaError
from pita_core.files import replacing

MAX_FILE_BYTES = 20 * 2**30
MAX_ROW_BYTES = 4 * 2**20
MAX_NESTING = 16

Row = dict[str, Any]
Columns = Mapping[str, Sequence[str]]  # our name for a column, and the headings that mean it

_HEADER_WITHIN = 30  # lines
_FORMULA = re.compile(r"'*[\s]*[=+\-@\t\r]")
csv.field_size_limit(MAX_ROW_BYTES)


def read_table(
    path: Path, columns: Columns, required: Sequence[str]
) -> Iterator[tuple[int, Row | str]]:
    """Each row's number, and its cells by our column names or else why it cannot be read."""
    _check_is_a_file(path)
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    if ending in (".xlsx", ".xls", ".ods", ".pkl", ".pickle"):
        raise PitaError(f"{path.name} is not CSV, JSON or Parquet. Save it as one of these.")
    if ending not in (".parquet", ".json", ".jsonl", ".ndjson"):
        yield from _csv_rows(path, columns, required)
        return
    if ending == ".parquet":
        records = _parquet_records(path)
    elif ending == ".json" or re.match(r"\s*\[\s*(\{|$)", next(text_lines(path), "")):
        records = json_records(path, columns)
    else:
        records = _json_lines(path)
    seen: list[str] = []
    found = False
    for number, record in records:
        if not isinstance(record, dict):
            yield number, "it is not a JSON object"
            continue
        headings = list(record)
        places = _places(headings, columns)
        seen, found = seen or headings, found or all(name in places for name in required)
        yield number, {name: record[headings[i]] for name, i in places.items()}
    if seen and not found:
        raise _no_columns(path, columns, required, seen)


def read_texts(
    path: Path, columns: Columns, required: Sequence[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows of a small table of text, where a row that cannot be read stops everything."""
    for number, row in read_table(path, columns, required):
        if isinstance(row, str):
            raise PitaError(f"Row {number} of {path.name} cannot be read: {row}.")
        yield number, {name: "" if row.get(name) is None else str(row[name]) for name in columns}


def write_table(path: Path, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV, JSON or JSON Lines, by the file's ending."""
    ending = path.suffix.lower()
    if ending not in (".csv", ".json", ".jsonl"):
        raise PitaError(f"{path.name} must end in .csv, .json or .jsonl.")
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        if ending == ".csv":
            csv.writer(file).writerows(map(_as_text, row) for row in chain([headings], rows))
            return
        records = (
            json.dumps(dict(zip(headings, row, strict=True)), ensure_ascii=False) for row in rows
        )
        file.write(
            "[\n" + ",\n".join(records) + "\n]\n"
            if ending == ".json"
            else "".join(f"{r}\n" for r in records)
        )


def _as_text(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running a cell. Reading takes it off."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _as_written(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _places(headings: Sequence[str], columns: Columns) -> dict[str, int]:
    plain = [re.sub(r"[\W_]+", "_", heading.lower()).strip("_") for heading in headings]
    return {
        name: plain.index(heading)
        for name, spellings in columns.items()
        if (heading := next((s for s in (name, *spellings) if s in plain), None))
    }


def _no_columns(
    path: Path, columns: Columns, required: Sequence[str], seen: Sequence[str]
) -> PitaError:
    missing = [name for name in required if name not in _places(seen, columns)]
    return PitaError(
        f"{path.name} has no column named {' or '.join(map(repr, missing))}. "
        f"It begins: {', '.join(seen)[:200] or 'nothing'}"
    )


def _csv_rows(
    path: Path, columns: Columns, required: Sequence[str]
) -> Iterator[tuple[int, Row | str]]:
    lines = text_lines(path)
    top = list(islice(lines, _HEADER_WITHIN))
    for skipped, line in enumerate(top):
        readings = {
            separator: next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            for separator in ",;\t|"
        }
        separator = max(readings, key=lambda s: len(_places(readings[s], columns)))
        headings = readings[separator]
        places = _places(headings, columns)
        if all(name in places for name in required):
            body = chain(top[skipped + 1 :], lines)
            break
    else:
        raise _no_columns(
            path, columns, required, next((t.strip().split(",") for t in top if t.strip()), [])
        )
    number = skipped + 1
    try:
        for number, cells in enumerate(
            csv.reader(_closed(body), delimiter=separator, skipinitialspace=True), skipped + 2
        ):
            if cells == [_END] or cells == headings or not "".join(cells).strip():
                continue
            if cells[-1].endswith(_END):
                yield (
                    number,
                    "a quotation mark opens there and never closes, which hides all later rows",
                )
            elif "".join(cells[len(headings) :]).strip():
                yield (
                    number,
                    "it has more cells than the header; quote any cell that holds the separator",
                )
            else:
                yield (
                    number,
                    {name: _as_written(cells[i]) for name, i in places.items() if i < len(cells)},
                )
    except csv.Error as error:
        raise PitaError(
            f"Row {number + 1} of {path.name} cannot be read as CSV: {error}."
        ) from error


_END = "\uffff"  # a noncharacter; it ends up inside a cell only if a quotation is left open


def _closed(lines: Iterable[str]) -> Iterator[str]:
    return chain(lines, [_END])


def text_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, gzipped or not."""
    with _opened(path) as raw:
        text = io.TextIOWrapper(io.BufferedReader(raw), encoding="utf-8-sig", newline="")
        for line in text:
            raw.next_row()
            yield line


def _json_lines(path: Path) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(text_lines(path), 1):
        if line.strip():
            try:
                yield number, json.loads(line)
            except (ValueError, RecursionError):
                yield number, None


def json_records(path: Path, columns: Columns) -> Iterator[tuple[int, object]]:
    """The objects in a JSON array, in the arrays of a wrapping object, keyed by id, or in a row."""
    with _opened(path) as raw:
        text = io.BufferedReader(raw)
        if text.peek(3).startswith(codecs.BOM_UTF8):
            text.read(3)
        number = 0
        try:
            for number, record in enumerate(
                _objects(ijson.basic_parse(text, use_float=True, multiple_values=True), columns), 1
            ):
                raw.next_row()
                yield number, record
        except (ijson.JSONError, RecursionError) as error:
            cause = str(error).splitlines()[0].rstrip(".")
            raise PitaError(
                f"{path.name} is not valid JSON after record {number}: {cause}."
            ) from error


def _objects(events: Iterable[tuple[str, Any]], columns: Columns) -> Iterator[object]:
    """An outermost object is a record if it has one of `columns` before any object inside it."""
    builder, depth, record_depth, may_wrap = None, 0, 0, False
    for event, value in events:
        if event in ("start_map", "start_array"):
            depth += 1
            if depth > MAX_NESTING:
                raise RecursionError(f"it is nested more than {MAX_NESTING} levels deep")
            if event == "start_map" and (builder is None or may_wrap):
                builder, record_depth, may_wrap = ijson.ObjectBuilder(), depth, depth == 1
        elif event in ("end_map", "end_array"):
            depth -= 1
        elif may_wrap and event == "map_key":
            may_wrap = not _places([value], columns)
        if builder is not None:
            builder.event(event, value)
            if depth < record_depth:
                yield builder.value
                builder, may_wrap = None, False


def _parquet_records(path: Path) -> Iterator[tuple[int, object]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        batches = pq.ParquetFile(path).iter_batches(batch_size=1000)
        yield from enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1)
    except pa.ArrowException as error:
        raise PitaError(f"{path.name} cannot be read as Parquet: {error}") from error


class _Metered(io.RawIOBase):
    """Counts bytes after decompression, so that no row or file can outgrow the limits."""

    def __init__(self, file: io.BufferedIOBase, name: str) -> None:
        self._file, self._name = file, name
        self._read = self._row_start = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._file.readinto(buffer)
        self._read += count
        if self._read - self._row_start > MAX_ROW_BYTES:
            raise PitaError(f"{self._name} has a row of over {MAX_ROW_BYTES >> 20} MB, the limit.")
        if self._read > MAX_FILE_BYTES:
            raise _too_large(self._name)
        return count

    def next_row(self) -> None:
        self._row_start = self._read


def _too_large(name: str) -> PitaError:
    return PitaError(f"{name} holds over {MAX_FILE_BYTES >> 30} GB, the limit. Split it.")


def _check_is_a_file(path: Path) -> None:
    if not path.is_file():
        raise PitaError(f"There is no file {path}.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise _too_large(path.name)


@contextmanager
def _opened(path: Path) -> Iterator[_Metered]:
    _check_is_a_file(path)
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield _Metered(file, path.name)
    except UnicodeDecodeError as error:
        raise PitaError(
            f"{path.name} is not UTF-8 text. Save it as UTF-8 and try again."
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise PitaError(f"{path.name} is a damaged or incomplete gzip file: {error}") from error
