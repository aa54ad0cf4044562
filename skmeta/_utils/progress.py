"""The progress bar of ``verbose=1``."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    label: Callable[[float], str] | None,
) -> Iterator[Callable[[float, float], None]]:
    """Yield a function that shows the share done and the best value on stderr.

    ``label`` words the best value. If it is None, nothing is shown.
    """
    if label is None:
        yield lambda _share, _value: None
        return

    # Imported here to keep `import skmeta` quick.
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, redirect_stdout=False, redirect_stderr=False) as bar:
        task = bar.add_task("starting", total=1.0)
        yield lambda share, value: bar.update(
            task, completed=share, description=label(value)
        )
