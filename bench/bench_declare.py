"""Whether the time to load declarations is proportional to their number."""

from collections.abc import Iterator

from harness import Row, Session, figure, program, ratio


def bench_declarations(session: Session) -> Iterator[Row]:
    """CPU time for each line of one opfxDeclare call: 1 if linear, and 10 if quadratic."""
    many = session.size(100_000, quick=1000)
    few = many // 10
    times = session.interleave(
        many=lambda: figure(program("declare"), many) / many,
        few=lambda: figure(program("declare"), few) / few,
    )
    # Quadratic time would give 10; the allowance is for caches, which the larger text outgrows.
    name = f"time per declaration: in a text of {many:,} / of {few:,}"
    yield ratio(name, times["many"], times["few"], at_most=2)
