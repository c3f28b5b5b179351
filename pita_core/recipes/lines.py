"""Taking an ingredient line apart: how much, of what."""

import re
from dataclasses import dataclass, replace

from pita_core.recipes.kitchen import KITCHEN, listed
from pita_core.recipes.names import name_key, plain_words
from pita_core.recipes.quantities import (
    PACKAGES,
    QUANTITY,
    UNIT,
    Dimension,
    Measure,
    amount_of,
    measure,
    tidy,
)

MAX_LINE = 400  # characters; the name and amount of any real line come well before

_MOST_FIGURES = 8
_LINE = KITCHEN["line"]
_SIZES = frozenset(listed(_LINE["sizes"]))
_NOT_OF_THE_NAME = frozenset(listed(_LINE["prepared"])) | _SIZES | {"and", "or", "x", "&", "-"}
_HEADING = re.compile(
    r"(?:special )?equipment\b|for (?:the )?[^\d:]*:?$|[^\d]*:$|note:|available\b"
    r"|can be\b|(?:recipe )?by\b|to (?:make|serve|garnish|assemble)\b[^,]*$",
    re.I,
)
_LABEL = re.compile(r"^[^\d:(,]{1,30}: ")
_ASIDE = re.compile(r"\([^()]*\)")
_ENDING = re.compile(
    r" (?:" + "|".join(map(re.escape, listed(_LINE["endings"]))) + r")(?= |$)", re.I
)
_CLAUSE = re.compile(r"[,;](?!\d)| - |--|: ")
_CHOICE = re.compile(
    r"^[\w-]+(?:, [a-z-]+(?<!ed)){1,3},? or (?=[\w-]+ \w)", re.I
)  # "beef, chicken, or veal stock"
_JOINER = re.compile(
    r"(?:[ /+,~-]|(?:about|approx\.?|approximately|roughly|around|up to|at least|plus|and|or|x|of"
    r"|an?|scant|generous|heaping|good|more)(?= |\d)){0,8}",
    re.I,
)
_PART_OF_A_FRUIT = re.compile(
    r"(?:(?:the|finely|freshly|fresh|grated|squeezed|pared|strained) ){0,4}"
    r"(?P<part>juice|zest|rind|peel)(?: and (?:\w+ ){0,2}(?:juice|zest|rind))? (?:of|from) ",
    re.I,
)
_PART_LAST = re.compile(
    r" *(?P<part>juice|zest|rind)(?: and (?:juice|zest|rind))? (?:of|only)$", re.I
)
_SEASONINGS = re.compile(
    r"([^,]*\b(?:salt|pepper))(?:,? and|,? &|,) ([^,]*\b(?:pepper|peppercorns|salt))", re.I
)
_TRAILING_UNIT = re.compile(
    r"(?<=\w) (clove|stalk|sprig|rib|slice|strip|wedge|stick|leaf|leaves|head|bulb)s?$", re.I
)
_COUNTED_APART = re.compile(
    r"(?<=garlic) cloves?$|(?<=celery) ribs?$| (?:stalk|sprig|slice|stick)s?$", re.I
)
_A_FIGURE = re.compile(r"(?<![\w/.,])(?=\d|\.\d)")


@dataclass(frozen=True, slots=True)
class Mention:
    """One food in a line."""

    name: str  # "onions", of "2 large onions, sliced"
    spelling: str  # the name in lower case with its preparation, as an alias table may list it
    measures: tuple[Measure, ...]  # the same amount, in each way that the line gives it
    size: str = ""
    fruit: str = ""  # what is counted, in "juice of 2 lemons"


@dataclass(frozen=True, slots=True)
class _Figure:
    measure: Measure
    adds: bool = False  # "plus 2 tbsp"
    each: bool = False  # "14-ounce", "6 oz each"
    total: bool = False


def parse_line(line: str) -> tuple[Mention, ...]:
    """The foods that `line` names: none for a heading or equipment, two for "salt and pepper"."""
    text = tidy(line[:MAX_LINE])
    if _HEADING.match(text):
        return ()
    text = (
        _LABEL.sub("", text)
        if ":" in text and not text.split(":")[1].strip()[:1].isdigit()
        else text
    )
    part = _PART_OF_A_FRUIT.match(text)
    leading, size, rest = _leading_figures(text[part.end() :] if part else text)
    written, after = _name_and_remarks(rest)
    if not leading and (trailing := _trailing_amount(written)):
        written, after = written[:trailing].strip(" :-"), written[trailing:]
    part = part or _PART_LAST.match(after)  # "1 lemon, juice of"
    name = _without_preparation(written)
    if not name_key(name):
        return _of_the_unit(leading, written)
    if not size:
        size = next((word for word in written.lower().split() if word in _SIZES), "")
    if (unit := _TRAILING_UNIT.search(name)) and leading and not leading[0].measure.unit:
        leading[0] = _Figure(measure(leading[0].measure.amount, unit[1]))
    name = _COUNTED_APART.sub("", name)
    measures = _measures(leading, _figures_in(after))
    if part:
        whole = f"{name.removesuffix('s')} {part['part'].lower()}"
        return (Mention(whole, whole.lower(), measures, size, fruit=name),)
    if both := _SEASONINGS.fullmatch(written) or (not leading and _SEASONINGS.fullmatch(text)):
        return tuple(
            Mention(_without_preparation(one), one.lower(), measures) for one in both.groups()
        )
    if leading and leading[0].measure.unit in ("can", "tin") and "tomatoes" in name.lower():
        written = written if name_key(written) != ("tomato",) else "canned tomatoes"
    return (
        Mention(name, written.lower() if leading else _whole_name(text, written), measures, size),
    )


def as_one_name(line: str) -> tuple[str, tuple[Measure, ...]]:
    """All of `line` in lower case, less any weight or volume that opens it, and that measure."""
    text = " ".join(line[:MAX_LINE].split())
    quantity = QUANTITY.match(text)
    if quantity and (unit := UNIT.match(text, quantity.end())):
        found = measure(amount_of(quantity), unit["unit"])
        if found.dimension in (Dimension.MASS, Dimension.VOLUME):
            return text[unit.end() :].strip().lower(), (found,)
    return text.lower(), ()


def _whole_name(text: str, written: str) -> str:
    """A line that is a name and nothing else keeps every word, for the alias table's sake."""
    return (text if name_key(text) == name_key(written) and "," not in text else written).lower()


def _of_the_unit(leading: list[_Figure], written: str) -> tuple[Mention, ...]:
    """In "3 whole cloves", what looks like the unit is the food."""
    if leading and leading[-1].measure.unit == "clove" and not written:
        count = replace(leading[-1].measure, unit="")
        return (Mention("cloves", "cloves", _measures([*leading[:-1], _Figure(count)], [])),)
    return ()


def _leading_figures(text: str) -> tuple[list[_Figure], str, str]:
    """The figures that open `text`, any size word among them, and the text after them."""
    figures: list[_Figure] = []
    size, at = "", 0
    while len(figures) < _MOST_FIGURES:
        joiner = _JOINER.match(text, at)
        start = joiner.end() if joiner else at
        if aside := _ASIDE.match(text, start):
            opens = bool(figures) and not figures[-1].measure.unit
            figures += [
                replace(f, each=f.each or (opens and not f.total)) for f in _figures_in(aside[0])
            ]
            at = aside.end()
            continue
        quantity = QUANTITY.match(text, start)
        unit = UNIT.match(text, quantity.end() if quantity else start)
        if unit and not quantity and (len(unit["unit"]) < 3 or _is_of_the_name(figures, unit)):
            unit = None
        if not unit and (not quantity or (quantity["hyphen"] and text[quantity.end() - 1] == "-")):
            break
        found = measure(amount_of(quantity) if quantity else 1, unit["unit"] if unit else "")
        size = size or (unit["size"].strip(" ,").lower() if unit else "")
        at = unit.end() if unit else quantity.end() if quantity else at
        if not quantity and figures:
            if not figures[0].measure.unit:  # "2 (14 ounce) cans"
                figures[0] = _Figure(
                    measure(figures[0].measure.amount, unit["unit"] if unit else "")
                )
            continue
        adds = bool(joiner and re.search(r"plus|\+|and", joiner[0])) or _continues(
            figures, found, joiner
        )
        follows_a_count = len(figures) == 1 and figures[0].measure.dimension is Dimension.COUNT
        figures.append(_Figure(found, adds, each=follows_a_count and not figures[0].measure.unit))
    return figures, size, text[at:].lstrip(" ,-./").removeprefix("of ")


def _is_of_the_name(figures: list[_Figure], unit: re.Match[str]) -> bool:
    """Whether a word that can be a unit is here the name or its start, as in "1 tsp cloves"."""
    word = unit["unit"].lower()
    if not figures:
        return word in ("rib", "leaf", "pound", "bar")
    is_portion = measure(1, word).dimension is Dimension.COUNT
    ends_the_name = unit.string[unit.end() :].lstrip()[:1] in ("", ",", ";")
    return word in ("rib", "leaf") or (
        bool(figures[0].measure.unit) and (ends_the_name or not is_portion)
    )


def _continues(figures: list[_Figure], found: Measure, joiner: re.Match[str] | None) -> bool:
    """Whether `found` is the second half of an amount such as "1lb 9oz"."""
    if not figures or not joiner or joiner[0].strip():
        return False
    return (figures[-1].measure.unit, found.unit) in (("pound", "ounce"), ("pint", "fluid_ounce"))


def _figures_in(remarks: str) -> list[_Figure]:
    """The weights and volumes among remarks such as "(about 8 ounces each)"."""
    figures: list[_Figure] = []
    end = 0
    remarks = re.split(
        r"\bplus (?!\d+ (?:tablespoon|teaspoon)s?\))"
        r"|\b(?:mixed|beaten|dissolved|soaked|or \d+ [a-z]+ [a-z])",
        remarks,
    )[0]
    for start in _A_FIGURE.finditer(remarks):
        quantity = QUANTITY.match(remarks, start.start()) if start.start() >= end else None
        if quantity and (unit := UNIT.match(remarks, quantity.end())):
            found = measure(amount_of(quantity), unit["unit"])
            total = "total" in remarks
            each = not total and bool(quantity["hyphen"] or re.search(r"\beach\b|apiece", remarks))
            adds = (
                _continues(figures, found, _JOINER.match(remarks, end))
                or "plus" in remarks[end : start.start()]
            )
            figures.append(_Figure(found, adds and bool(figures), each, total))
            end = unit.end()
    return figures


def _measures(leading: list[_Figure], remarks: list[_Figure]) -> tuple[Measure, ...]:
    """Add up and multiply out the figures: one measure for each way of giving the amount."""
    first = leading[0].measure if leading else None
    count = first.amount if first and first.dimension is Dimension.COUNT else 1
    packaged = first is not None and first.unit in PACKAGES
    measures: list[Measure] = []
    for figure in (*leading, *(f for f in remarks if f.measure.dimension is not Dimension.LENGTH)):
        found = figure.measure
        if (
            found is not first
            and found.dimension is not Dimension.COUNT
            and (figure.each or (packaged and not figure.total))
        ):
            found = replace(found, amount=found.amount * count)
        if not figure.adds or not measures:
            measures.append(found)
        elif measures[-1].dimension is found.dimension:
            measures[-1] = replace(measures[-1], amount=measures[-1].amount + found.amount)
    return tuple(measures)


def _name_and_remarks(text: str) -> tuple[str, str]:
    """Split where the name ends. A comma between adjectives does not end it."""
    asides: list[str] = []
    while inner := _ASIDE.findall(text):
        asides += inner
        text = _ASIDE.sub("", text)
    text, _, unclosed = " ".join(text.split()).partition("(")
    clauses = _CLAUSE.split(
        _CHOICE.sub(lambda choice: re.sub(r",(?: or)? ", " or ", choice[0]), text)
    )
    taken = 1
    while taken < len(clauses) and _lacks_a_food(" ".join(clauses[:taken])):
        taken += 1
    name = " ".join(clause.strip() for clause in clauses[:taken]).strip()
    ending = next((e for e in _ENDING.finditer(name) if not _lacks_a_food(name[: e.start()])), None)
    end = ending.start() if ending else len(name)
    return name[:end].strip(" .:)"), " ".join((name[end:], *asides, unclosed, *clauses[taken:]))


def _lacks_a_food(text: str) -> bool:
    return bool(text.strip()) and not plain_words(text)


def _trailing_amount(written: str) -> int | None:
    """Where the amount begins in "milk 2 cups"."""
    figure = _A_FIGURE.search(written)
    return figure.start() if figure and not _leading_figures(written[figure.start() :])[2] else None


def _without_preparation(written: str) -> str:
    words = written.split()
    if "crushed red" in written.lower():
        return written
    while words and words[0].lower() in _NOT_OF_THE_NAME:
        if words.pop(0).lower() == "freshly" and words[:1] == ["ground"]:
            words.pop(0)
    while words and words[-1].lower() in _NOT_OF_THE_NAME:
        words.pop()
    return " ".join(words)
