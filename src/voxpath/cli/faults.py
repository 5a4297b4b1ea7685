"""Whatever goes wrong becomes one line on standard error."""

import click


def report(cause: str) -> None:
    click.echo(f"voxpath: {' '.join(cause.splitlines())}", err=True)


def lack_of_memory(error: MemoryError, can_use_chunks: bool) -> str:
    advice = "; field and tortuosity work in chunks with --workers N or --scheduler ADDRESS"
    return (str(error) or "out of memory") + advice * can_use_chunks
