"""The paper's numbered displays. A check claims one with `displays=`; the rest are listed here."""

_PER_SECTION = {1: 2, 2: 9, 3: 20, 4: 6, 5: 9}
DISPLAYS = [f"{s}.{n}" for s, count in _PER_SECTION.items() for n in range(1, count + 1)]

WITHOUT_CHECK = {
    "1.1": "A definition: a feed-forward network.",
    "2.1": "A definition: the variances of the entries of X and W.",
    "3.8": "Not checked: it bounds a moment of entries no larger than A by that power of A, which "
    "leaves nothing to measure. We check (3.9), which it serves.",
    "3.10": "Not checked: these are elementary inequalities, on factorials and on bounded entries. "
    "The term that they bound is part of the exact constant of Lemma 3.6, which we check.",
    "5.1": "A definition: the odd monomial for which section 5 is written out.",
    "5.9": "A definition: the event that no input of the second layer is large.",
}
