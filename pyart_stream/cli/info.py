import json
from pathlib import Path
from typing import Any

import click

from ..models import Learner
from ..recognize import load
from ..streams import Schema
from ..streams.decoding import schema_of
from ..streams.learning import classes_of
from ..streams.messages import listed
from .front_ends import described
from .options import MODEL_FILE
from .tables import print_facts

SHOWN = 40


@click.command("info")
@click.argument("path", metavar="MODEL", type=MODEL_FILE)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(path: Path, as_json: bool) -> None:
    """Show what a model has learned, and the columns it expects.

    \b
    Example:
      pyart-stream info walk.art
    """
    facts = {**_facts(load(path)), "file_bytes": path.stat().st_size}
    if as_json:
        click.echo(json.dumps(facts))
        return
    features, classes = facts["feature_names"], facts["classes"]
    parameters = [f"{name}={value}" for name, value in facts["parameters"].items()]
    rate = f", taught at {facts['sample_rate']:g} rows a second" if facts["sample_rate"] else ""
    print_facts(
        {
            **({"Front end": facts["front_end"] + rate} if facts["front_end"] else {}),
            "Learner": facts["algorithm"],
            "Parameters": listed(parameters, SHOWN),
            "Features": f"{facts['features']:,}{': ' if features else ''}{listed(features, SHOWN)}",
            "Categorical": listed(facts["categorical"], SHOWN) or "none",
            "Label column": facts["label_column"] or "not recorded",
            "Classes": f"{len(classes):,}{': ' if classes else ''}{listed(classes, SHOWN)}",
            "Samples learned": f"{facts['rows']:,}",
            "Categories": f"{facts['categories']:,} of {facts['capacity']:,}"
            + " (full)" * facts["full"],
            "Memory": f"{facts['bytes']:,} bytes",
            "File": f"{facts['file_bytes']:,} bytes",
        }
    )


def _facts(model: Learner) -> dict[str, Any]:
    schema = schema_of(model) or Schema(0)
    front_end = model.front_end
    slot = schema.label_slot
    others = [index for index in range(schema.width + 1) if index != slot]
    places = [index for number, index in enumerate(others) if number not in schema.skipped]
    return {
        "algorithm": model.algorithm,
        "parameters": model.model_.get_params(),
        "front_end": described(front_end) if front_end else None,
        "sample_rate": model.rate,
        "features": schema.n_features,
        "feature_names": schema.names or [],
        "categorical": [
            schema.names[index] if schema.names else places[index] + 1
            for index in sorted(schema.text)
        ],
        "label_column": schema.label_name or (None if slot is None else slot + 1),
        "classes": classes_of(model),
        "rows": model.n_samples_seen_,
        "categories": model.n_categories_,
        "capacity": model.capacity_ if schema.n_features else 0,
        "full": model.is_full_,
        "bytes": model.nbytes,
    }
