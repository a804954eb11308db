"""Distances over two-way links."""

import heapq
from collections.abc import Mapping


def shortest(links: Mapping[tuple[str, str], int], start: str, goal: str) -> int:
    queue, seen = [(0, start)], set()
    while True:
        distance, here = heapq.heappop(queue)
        if here == goal:
            return distance
        seen.add(here)
        for ends, length in links.items():
            if here in ends:
                for there in set(ends) - seen:
                    heapq.heappush(queue, (distance + length, there))
