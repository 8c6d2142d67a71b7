"""The four designs, and what they are called."""

LABELS = {
    "standard": "Standard",
    "pool": "Repeat and pool",
    "replace": "Repeat and replace",
    "bayes": "Bayesian mixture",
}
IN_SENTENCE = {
    "standard": "the standard design",
    "pool": "repeat-and-pool",
    "replace": "repeat-and-replace",
    "bayes": "the Bayesian two-stage design",
}
DESIGNS = tuple(LABELS)
