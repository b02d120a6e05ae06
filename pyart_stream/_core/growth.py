"""How a model that has no budget grows with its classes."""

from ._art import lib

CATEGORIES_A_CLASS = 4  # at the least
MAX_PROFILES = 256
_NEVER: int = lib.ART_MAX_CLASSES


def classes_before_growth(categories: int, most_categories: int, profiles: int) -> int:
    """How many classes fit as things are. `profiles` is 0 unless they are in use."""
    return min(
        categories // CATEGORIES_A_CLASS if categories < most_categories else _NEVER,
        profiles if 0 < profiles < MAX_PROFILES else _NEVER,
    )


def grown(categories: int, most_categories: int, profiles: int, classes: int) -> tuple[int, int]:
    """The categories and profiles for this many classes."""
    while categories < min(CATEGORIES_A_CLASS * classes, most_categories):
        categories = min(2 * categories, most_categories)
    while 0 < profiles < min(classes, MAX_PROFILES):
        profiles = min(2 * profiles, MAX_PROFILES)
    return categories, profiles
