"""Sentences about a model and about a pass over some rows."""

from ..models import Learner
from ..models.names import folded
from ..streams.learning import Feed, classes_of
from ..streams.messages import counted, listed, quoted
from ..streams.score import ENOUGH, Tally


def pass_summary(tally: Tally, feed: Feed, saved: object = None) -> list[str]:
    lines = [_rows_summary(tally, feed)]
    if tally.learned:
        lines += [*examples_summary(tally), *_model_summary(feed.model)]
        lines += [readiness(tally, feed)] if len(classes_of(feed.model)) == 1 else []
    elif tally.labelled or feed.model.n_categories_:
        lines[0] += " Nothing was learned, so the model is unchanged."
    else:
        lines.append(no_labels(feed))
    return [*lines, f"Saved {saved}."] if saved else lines


def readiness(tally: Tally, feed: Feed) -> str:
    """Of a model that has one class."""
    samples, units = feed.model.n_samples_seen_, f"{feed.unit}s"
    if tally.has_seen_enough(samples):
        return "That is enough for alarms, if it has been shown every state that is normal."
    if samples < ENOUGH:
        return f"For alarms, teach {ENOUGH - samples:,} more {units}: until then it misses more."
    return f"For alarms, teach it for longer: its latest {units} still surprised it."


def examples_summary(tally: Tally) -> list[str]:
    counts = sorted(f"{label} {count:,}" for label, count in tally.examples.items())
    return [f"Examples learned: {listed(counts, 30)}."] if counts else []


def no_labels(feed: Feed) -> str:
    message, schema = f"Nothing was learned: no {feed.unit} has a label.", feed.decoder.schema
    if schema and not schema.names and schema.label_slot == schema.width:
        return f"{message} If the rows only end in a separator, pass --label {schema.width}."
    return message


def _rows_summary(tally: Tally, feed: Feed) -> str:
    rest = tally.learned and tally.rows - tally.learned - tally.bad
    counts = {"learned": tally.learned, "not learned": rest, "bad": tally.bad}
    parts = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    sentences = [f"{counted(tally.rows, feed.unit)}{parts and ': '}{parts}."]
    if (sensing := feed.sensing) and sensing.n_rows:
        bad = f", {sensing.n_bad:,} of them bad" if sensing.n_bad else ""
        rate = f", at {sensing.rate:g} a second" if sensing.rate else ""
        sentences.append(f"They came from {counted(sensing.n_rows, 'row')}{bad}{rate}.")
    if feed.devices.names:
        sentences.append(f"{counted(len(feed.devices.names), 'device')}.")
    if feed.decoder.n_comments:
        sentences.append(f"{counted(feed.decoder.n_comments, 'comment')} skipped.")
    if feed.model.supervised and tally.accuracy is not None:
        when = " before learning" if tally.learned else ""
        sentences.append(
            f"{tally.accuracy:.1%} of the labelled {feed.unit}s were answered rightly{when}."
        )
    return " ".join(sentences)


def _model_summary(model: Learner) -> list[str]:
    size = counted(model.n_categories_, "category", "categories")
    size += f"{' (full)' if model.is_full_ else ''} in {model.nbytes:,} bytes"
    if not model.supervised:
        return [f"The model has {size}."]
    classes = counted(len(classes_of(model)), "class", "classes")
    return [f"The model has {classes} and {size}.", *class_warnings(model)]


def class_warnings(model: Learner) -> list[str]:
    labels = [str(label) for label in classes_of(model)]
    if len(labels) == 1:
        return [f"Only one class was learned, {quoted(labels[0])}, so all else is unusual to it."]
    if alike := _look_alikes(labels):
        return [f"These labels look alike, but are different classes: {listed(alike)}."]
    return []


def _look_alikes(labels: list[str]) -> list[str]:
    """Such as walk and Walk, or 1 and 1.0. Single letters are meant to differ."""
    groups: dict[str, list[str]] = {}
    for label in labels:
        key = folded(label).removesuffix(".0").removesuffix(".") if len(label) > 1 else label
        groups.setdefault(key, []).append(quoted(label))
    return [" and ".join(group) for group in groups.values() if len(group) > 1]
