"""Scores and ratings as complete arrays, NaN where an answer is missing."""

from dataclasses import dataclass

from dentview.studies.statistics.basics import Array

MOST_METHODS, MOST_LEVELS, MOST_OBSERVERS, MOST_IMAGES = 20, 101, 1000, 20_000
ONE_GROUP = "all"


@dataclass(frozen=True, eq=False)
class Scores:
    observers: list[str]
    groups: list[str]  # of each observer
    methods: list[str]
    levels: Array  # the scale, from the worst score up
    values: Array  # observer x image x method


@dataclass(frozen=True, eq=False)
class Ratings:
    treatments: list[str]
    readers: list[str]
    diseased: Array  # of each case
    values: Array  # treatment x reader x case
