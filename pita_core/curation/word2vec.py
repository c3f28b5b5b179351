"""Word2vec vectors: trained with gensim on the recipes, or read from a file."""

import gzip
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pita_core.curation.sentences import token_of
from pita_core.errors import PitaError
from pita_core.files import replacing
from pita_core.progress import Progress, Step
from pita_core.recipes.ingredient import Ingredient
from pita_core.recipes.kitchen import stems
from pita_core.records import read_arrays, write_arrays

# The settings of the paper's authors' related code.
_DIMENSIONS, _WINDOW, _MIN_COUNT, _EPOCHS = 300, 10, 10, 10
_KEPT_WORDS = 30_000  # of a file's vocabulary, which lists the commonest first


@dataclass(frozen=True)
class WordVectors:
    tokens: list[str]
    matrix: NDArray[np.float32]  # (tokens, dimensions)

    @cached_property
    def place(self) -> dict[str, int]:
        return {token: i for i, token in enumerate(self.tokens)}

    def of(self, ingredients: Sequence[Ingredient]) -> NDArray[np.float32]:
        """Shape (ingredients, dimensions); zeros for one that has no vector."""
        padded = np.vstack([self.matrix, np.zeros(self.matrix.shape[1], dtype=np.float32)])
        return padded[[self.place.get(token_of(i.id), -1) for i in ingredients]]

    def save(self, path: Path) -> None:
        tokens = np.frombuffer("\n".join(self.tokens).encode(), dtype=np.uint8)
        write_arrays(path, {"tokens": tokens, "matrix": self.matrix})

    @classmethod
    def load(cls, path: Path) -> "WordVectors":
        arrays = read_arrays(path)
        return cls(arrays["tokens"].tobytes().decode().splitlines(), arrays["matrix"])


def train_word2vec(
    sentences: Iterable[list[str]], workshop: Path, progress: Progress
) -> WordVectors:
    """CBOW on one thread, which alone is reproducible. It resumes from what is in `workshop`."""
    from gensim.models import Word2Vec

    corpus, checkpoint = workshop / "sentences.txt", workshop / "word2vec.safetensors"
    if not corpus.exists():
        with replacing(corpus) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(sentence) + "\n" for sentence in sentences if sentence)
    progress(Step("Training Word2vec", 0, _EPOCHS))
    model = Word2Vec(
        vector_size=_DIMENSIONS, window=_WINDOW, min_count=_MIN_COUNT, workers=1, seed=1
    )
    model.build_vocab(corpus_file=str(corpus))
    done = 0 if len(model.wv) > 1 else _EPOCHS
    if checkpoint.exists():
        saved = read_arrays(checkpoint)
        model.wv.vectors[:], model.syn1neg[:], done = (
            saved["in"],
            saved["out"],
            int(saved["epochs"][0]),
        )
    rates = np.linspace(model.alpha, model.min_alpha, _EPOCHS + 1).tolist()
    for epoch in range(done, _EPOCHS):
        model.random = np.random.RandomState(epoch)  # so that a resumed training ends the same
        model.train(
            corpus_file=str(corpus),
            total_words=model.corpus_total_words,
            epochs=1,
            start_alpha=rates[epoch],
            end_alpha=rates[epoch + 1],
        )
        write_arrays(
            checkpoint,
            {"in": model.wv.vectors, "out": model.syn1neg, "epochs": np.array([epoch + 1])},
        )
        progress(Step("Training Word2vec", epoch + 1, _EPOCHS))
    return WordVectors(list(model.wv.index_to_key), model.wv.vectors)


def read_word2vec(path: Path, ingredients: Sequence[Ingredient]) -> WordVectors:
    """Word2vec's binary format (named .bin) or its text format, with or without the header."""
    from gensim.models import KeyedVectors

    if not path.is_file():
        raise PitaError(f"There is no file {path}.")
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            first = file.readline(100)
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
