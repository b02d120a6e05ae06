"""Connects a run to the network: its state to a broker, and its figures to Prometheus."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from .messages import OptionError, Report
from .running import Run


@contextmanager
def outlets(
    run: Run, publish: str | None, metrics: str | int | None, report: Report
) -> Iterator[None]:
    """Each needs an extra, and is imported only if it is asked for."""
    with ExitStack() as exits:
        is_publishing = None
        if publish is not None:
            from .mqtt.address import parse_url
            from .mqtt.publishing import Publisher

            address = parse_url(publish)
            if run.source.subscription and parse_url(run.source.name).may_hear(address):
                raise OptionError(
                    f"What is published to {address.url} would come back through "
                    f"{run.source.name}. Publish to a topic outside it."
                )
            publisher = exits.enter_context(Publisher(address, report))
            run.on_change.append(publisher)
            is_publishing = publisher.is_connected
        if metrics is not None:
            from .metrics import Metrics, MetricsServer

            figures = Metrics(run, is_publishing)
            exits.enter_context(MetricsServer(metrics, figures, report))
            run.watchers.append(figures)
            run.on_change.append(figures.see_change)
        yield
