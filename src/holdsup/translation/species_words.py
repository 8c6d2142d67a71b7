"""Whether a label plainly means humans, or plainly animals."""

import re

_HUMAN = re.compile(
    r"\b(humans?|(homo|h) sapiens|patients?|people|participants?|volunteers?|m[ae]n|wom[ae]n|children|mensch(en)?|"
    r"humaine?s?)\b|^(clinical|rct)\b"
)
# With these, a word for humans describes the material and not who was studied.
_MATERIAL = re.compile(r"\b(derived|xenografts?|pdx|cells?|organoids?|tissues?|transgenic|vitro|vivo|non|like|model)\b")
_ANIMAL = re.compile(
    r"\b(animal|pre ?clinical|rodent|mouse|mice|murine|rat|rabbit|hamster|gerbil|vole|ferret|pig|piglet|minipig|swine|"
    r"porcine|sheep|ovine|lamb|goat|cow|cattle|calf|bovine|horse|dog|canine|beagle|cat|feline|monkey|macaque|marmoset|"
    r"baboon|rhesus|cynomolgus|nhp|primate|chicken|chick|quail|pigeon|bird|frog|xenopus|fish|zebrafish|fly|flies|"
    r"drosophila|worm|elegans|mus|rattus|danio|macaca|sus|canis|ovis|maus|mäuse|ratten?|souris|wistar|sprague|"
    r"long evans|c57\w*|balb)s?\b"
)


def is_human(label: str) -> bool | None:
    """None where the words leave it open.

    >>> [is_human(label) for label in ("Patients", "mouse (patient-derived xenograft)", "adults", "human cells")]
    [True, False, None, None]
    """
    words = " ".join(re.findall(r"[^\W_]+", label.casefold()))
    human, animal, is_material = _HUMAN.search(words), _ANIMAL.search(words), _MATERIAL.search(words)
    if animal and (not human or is_material):
        return False
    return True if human and not animal and not is_material else None
