"""What to call a group."""

from collections import Counter
from collections.abc import Collection
from functools import lru_cache

from pita_core.curation.decisions import Kind
from pita_core.curation.ledger import Ledger
from pita_core.curation.vocabulary import Vocabulary, spelling_of


def given_names(ledger: Ledger) -> dict[int, str]:
    """By group label: the name that it was last given."""
    place_of, labels = ledger.vocabulary.place_of, ledger.groups.labels
    return {
        int(labels[place_of[row.a]]): row.text
        for row in ledger.live(Kind.NAME)
        if row.a in place_of
    }


def group_names(ledger: Ledger, smallest: int = 1) -> dict[int, str]:
    """By label, all different: a group's given name, or else that of its most used member."""
    vocabulary, given = ledger.vocabulary, given_names(ledger)
    names: dict[int, str] = {}
    taken: Counter[str] = Counter()
    groups = (group for group in ledger.groups.members.items() if len(group[1]) >= smallest)
    largest_first = sorted(groups, key=lambda g: (-len(g[1]), min(g[1])))
    for label, members in largest_first:
        most_used = vocabulary.names[by_use(vocabulary, members)[0]]
        name = stem = (len(members) > 1 and given.get(label)) or most_used
        while taken[spelt := spelling_of(name)]:
            taken[spelling_of(stem)] += 1
            name = f"{stem} ({taken[spelling_of(stem)]})"
        taken[spelt] += 1
        names[label] = name
    return names


def by_use(vocabulary: Vocabulary, members: Collection[int]) -> list[int]:
    return sorted(members, key=vocabulary.use_rank.__getitem__)


def described(vocabulary: Vocabulary, members: Collection[int]) -> str:
    """One ingredient's name, or several as "4 cheeses" where most of them go by such a word."""
    commonest = tuple(by_use(vocabulary, members)[:8])
    if len(members) == 1:
        return vocabulary.names[commonest[0]]
    return f"{len(members)} {_plural_for(vocabulary, commonest)}"


@lru_cache(maxsize=4096)
def _plural_for(vocabulary: Vocabulary, places: tuple[int, ...]) -> str:
    ingredients = (vocabulary.ingredients[place] for place in places)
    last_words = (
        {name.split()[-1] for name in (i.name, *i.spellings[:3]) if name} for i in ingredients
    )
    word, count = Counter(word for own in last_words for word in sorted(own)).most_common(1)[0]
    noun = word if count > len(places) / 2 and word.isalpha() else "ingredient"
    if noun.endswith("s"):
        return noun
    return noun + ("es" if noun.endswith(("sh", "ch", "to")) else "s")
