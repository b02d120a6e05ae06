"""Opens the model, the files and the feed that the options describe."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from ..models import Learner, ModelLock
from ..models.table import Coded, Table
from ..recognize import load
from ..streams import InputError, OptionError, Source, open_source
from ..streams.ahead import for_reading_ahead
from ..streams.learning import Feed
from ..streams.messages import listed, quoted
from ..streams.table.rows import joined
from ..streams.teaching.file_labels import files_in, label_from
from . import console, front_ends
from .algorithms import ALGORITHMS
from .options import Options


@contextmanager
def open_model(path: Path | None, writing: bool, options: Options) -> Iterator[Learner]:
    """The model in the file, which the options must agree with, or else a new one."""
    algorithm, settings = options["algorithm"], options["settings"]
    sizes = {name: options[name] for name in ("memory", "bits")}
    parameters = settings | {name: int(size) for name, size in sizes.items() if size is not None}
    with ModelLock(path) if path and writing else nullcontext():
        saved = path if path and not (writing and is_unused(path)) else None
        model = _classifier(load(saved)) if saved else None
        for name in front_ends.own_settings(model, options):
            parameters.pop(name, None)
        is_resized = False
        if saved and model:
            sizes = {
                name: parameters.pop(name)
                for name in model.model_._size_params() & parameters.keys()
            }
            _check_agreement(model.model_, algorithm, parameters, saved)
            is_resized = _resize(model, sizes)
        else:
            model = _new_model(algorithm or "stream", parameters)
        yield front_ends.with_front_end(model, options, saved)
        if saved and writing and is_resized:  # even if it has learned nothing since
            model.save(saved)


def _resize(model: Learner, sizes: dict[str, Any]) -> bool:
    if sizes.items() <= model.model_.get_params().items():
        return False
    before = model.n_categories_
    try:
        model.resize(**sizes)
    except ValueError as error:
        raise OptionError(str(error)) from None
    if before:
        merged = f" Its {before:,} were cut to {model.n_categories_:,}."
        console.say(
            f"The model now has room for {model.capacity_:,} categories."
            + merged * (model.n_categories_ < before)
        )
    return True


def _classifier(model: object) -> Learner:
    if not isinstance(model, Learner):
        raise OptionError("The model is a regressor, which takes rows only from Python.")
    return model


def load_taught(path: Path) -> Any:
    model = load(path)
    if not model.n_categories_:
        raise InputError(f"{path} has learned nothing, so it has no rules.")
    return model


def open_feed(model: Learner, options: Options, **request: Any) -> Feed:
    if options["given_label"]:
        request["guess_label"] = False
    chosen = {name: options[name] for name in ("columns", "ignore", "key")}
    return Feed(
        model,
        options["label"],
        options["categorical"],
        console.say,
        options["rate"],
        **chosen,
        **request,
    )


def read_whole(
    model: Learner, names: Sequence[str], options: Options, **request: Any
) -> tuple[Table, Coded]:
    """All the examples in the files, as a trained model takes them."""
    feed = open_feed(
        _classifier(model),
        dict(options, columns=[], ignore=[], categorical=[], rate=None, key=options.get("key")),
        prompt=False,
        **request,
    )
    rows = joined(feed.read(*open_files(names, options)))
    values = rows.features.values
    plain = values[:, 0] if values.ndim == 3 else values  # of a front end's variants, the first
    return rows.features._replace(values=plain), rows.labels


def open_files(names: Sequence[str], options: Options) -> list[Source]:
    """The sources for train and evaluate, with the labels that the options give them."""
    part = options["label_from"]
    if part and (options["given_label"] or "-" in names):
        raise OptionError("--label-from needs files, and cannot go with --as.")
    sources = [
        console.with_progress(for_reading_ahead(open_source(name, report=console.say)))._replace(
            label=label_from(name, part) if part else options["given_label"]
        )
        for name in (files_in(names) if part else names)
    ]
    for label in dict.fromkeys(source.label for source in sources if part):
        files = [source.name for source in sources if source.label == label]
        console.say(f"{quoted(label)} is the label of {listed(files, 3)}.")
    return sources


def is_unused(path: Path) -> bool:
    """Whether there is no file, or an empty one such as mktemp makes."""
    return not path.exists() or (path.is_file() and not path.stat().st_size)


def _new_model(algorithm: str, parameters: dict[str, Any]) -> Learner:
    model = ALGORITHMS[algorithm]()
    _check_names(model, parameters)
    return model.set_params(**parameters)


def _check_names(model: Learner, parameters: dict[str, Any]) -> None:
    known = model.get_params()
    for name in parameters.keys() - known:
        raise OptionError(
            f"The {model.algorithm} learner has no parameter {quoted(name)}. "
            f"It has {listed(list(known), 20)}."
        )


def _check_agreement(
    model: Learner, algorithm: str | None, parameters: dict[str, Any], path: Path
) -> None:
    if algorithm in (None, model.algorithm):
        _check_names(model, parameters)
    has = {"algorithm": model.algorithm, **model.get_params()}
    for name, wanted in {"algorithm": algorithm or model.algorithm, **parameters}.items():
        if _plain(has[name]) != _plain(wanted):
            raise OptionError(
                f"{path} was made with {name}={has[name]}, not {wanted}. "
                "Leave the option out, or start a new model."
            )


def _plain(value: Any) -> Any:
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
