"""Threads for kernels, which release the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Crew(ThreadPoolExecutor):
    """A pool in which the calling thread works too: a step can be shorter than a thread's wake-up."""

    def __init__(self, threads: int) -> None:
        super().__init__(max(threads - 1, 1))
        self._size = threads

    def share(self, items: Iterable[Item], work: Callable[[Item, int], None]) -> None:
        """Call work(item, number of the thread) for every item, and wait for all."""
        waiting = iter(list(items))

        def take_turns(thread: int) -> None:
            for item in waiting:
                work(item, thread)

        helpers = [self.submit(take_turns, thread) for thread in range(1, self._size)]
        take_turns(0)
        for helper in helpers:
            helper.result()


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    """The results, in the items' order. With one thread, the caller does all the work."""
    results: dict[int, Result] = {}
    with Crew(threads) as crew:
        crew.share(enumerate(items), lambda numbered, _: results.update({numbered[0]: work(numbered[1])}))
    return [results[number] for number in sorted(results)]
