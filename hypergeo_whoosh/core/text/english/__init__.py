"""General English words, for an encoder to teach. NOTICE credits the lists beside this file."""

from importlib.resources import files
from itertools import combinations

# The members of a series are as close as synonyms, and as wrong as opposites.
_SERIES = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
        sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety \
        hundred thousand million billion trillion
    first second third fourth fifth sixth seventh eighth ninth tenth
    minute hour day week month year decade century
    monday tuesday wednesday thursday friday saturday sunday
    january february march april may june july august september october november december
    spring summer autumn winter
    north south east west
    black white grey red orange yellow green blue purple pink brown
    mother father son daughter brother sister uncle aunt
"""


def words() -> list[str]:
    """Return about 27,000 words, the commonest first. Only names have a capital."""
    return files(__name__).joinpath("words.txt").read_text("ascii").split()


def contrasts() -> list[tuple[str, ...]]:
    """Return pairs of opposites, and of members of one series."""
    lines = files(__name__).joinpath("opposites.txt").read_text("ascii") + _SERIES
    return [pair for line in lines.splitlines() for pair in combinations(line.split(), 2)]
