"""Ready vectors, from a file in Word2vec's format."""

import gzip
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pita_core.curation.sentences import token_of
from pita_core.curation.word2vec import WordVectors
from pita_core.errors import PitaError
from pita_core.recipes.ingredient import Ingredient
from pita_core.recipes.kitchen import stems

_KEPT_WORDS = 30_000  # of a file's vocabulary, which lists the commonest first


def read_word2vec(path: Path, ingredients: Sequence[Ingredient]) -> WordVectors:
    """Word2vec's binary format (named .bin) or its text format, with or without the header."""
    from gensim.models import KeyedVectors

    if not path.is_file():
        raise PitaError(f"There is no file {path}.")
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            first = file.readline(100)
        if not first:
            raise PitaError(f"{path.name} is empty.")
        if first.startswith(b"\x80"):
            raise PitaError(
                f"{path.name} is a pickle, which can run code, so PITA does not load it. "
                "Write it with gensim's save_word2vec_format."
            )
        stored = KeyedVectors.load_word2vec_format(
            str(path.absolute()),
            binary=".bin" in path.name.lower(),
            no_header=not re.fullmatch(rb"\d+ \d+\s*", first),
        )
    except (ValueError, TypeError, EOFError, MemoryError, StopIteration, gzip.BadGzipFile) as error:
        raise PitaError(
            f"{path.name} is not in Word2vec's format ({str(error)[:100]}). A file whose name "
            "ends in .bin is read as binary, and any other as text."
        ) from error
    if not np.isfinite(stored.vectors).all():
        raise PitaError(f"{path.name} holds values that are not numbers (NaN or infinity).")
    return _for_ingredients(list(stored.index_to_key), stored.vectors, ingredients)


def _for_ingredients(
    words: list[str | None], matrix: NDArray[np.float32], ingredients: Sequence[Ingredient]
) -> WordVectors:
    """An ingredient takes its name's vector, else a spelling's, else the mean of its words'."""
    last_first = [(word, i) for i, word in enumerate(words) if word][::-1]
    exact = {word.lower().replace("_", " "): i for word, i in last_first}
    stemmed = {" ".join(stems(word)): i for word, i in last_first}
    vectors = {word: matrix[i] for word, i in stemmed.items() if word.isalpha() and i < _KEPT_WORDS}
    found = 0
    for ingredient in ingredients:
        names = (ingredient.name.lower(), *ingredient.aliases, *ingredient.spellings)
        places = (exact.get(name, stemmed.get(" ".join(stems(name)) or name)) for name in names)
        whole = [place for place in places if place is not None][:1]
        if rows := whole or [stemmed[word] for word in stems(ingredient.name) if word in stemmed]:
            vectors[token_of(ingredient.id)] = matrix[rows].mean(axis=0)
            found += 1
    if not found:
        raise PitaError("The vectors file has no word of any ingredient's name.")
    return WordVectors(list(vectors), np.array(list(vectors.values()), dtype=np.float32))
