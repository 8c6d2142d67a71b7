"""The roles of columns in plain words."""

_SIDES = {"o": "original", "r": "replication", "t": "treated", "c": "control", "sham": "sham"}
_QUANTITIES = {
    "control_id": "name of a shared control",
    "group": "group's name",
    "lower": "interval's lower end",
    "m": "mean",
    "n": "size",
    "r": "correlation",
    "sd": "standard deviation",
    "se": "standard error",
    "sem": "standard error of the mean",
    "study": "study's name",
    "upper": "interval's upper end",
    "value": "measurement",
}


def spelled_out(role: str) -> str:
    """
    >>> spelled_out("m_t")
    'm_t (mean, treated)'
    """
    quantity, _, side = role.rpartition("_")
    words = f"{_QUANTITIES.get(quantity, quantity)}, {_SIDES[side]}" if quantity and side in _SIDES else None
    words = words or _QUANTITIES.get(role)
    return f"{role} ({words})" if words else role
