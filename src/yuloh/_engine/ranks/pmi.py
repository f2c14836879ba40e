"""Serves version 1 of PMI, by which an MPI of MPICH's family learns of its job and swaps addresses."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from .lines import Lines

_LIMITS = "kvsname_max=256 keylen_max=64 vallen_max=1024"


class PmiServer:
    """Serves one machine's ranks. `counts` has each machine's number of them.

    When all have reached a barrier, `fence` gets their new entries. Call `release` with every machine's.
    """

    def __init__(
        self, job: str, counts: Sequence[int], own: int, fence: Callable[[dict[str, str]], None]
    ) -> None:
        blocks = ",".join(f"({machine},1,{count})" for machine, count in enumerate(counts))
        if len(set(counts)) == 1:  # the value has room for few blocks
            blocks = f"(0,{len(counts)},{counts[0]})"
        self._entries, self._new = {"PMI_process_mapping": f"(vector,{blocks})"}, dict[str, str]()
        self._own, self._fence, self._waiting = own, fence, list[Lines]()
        self._fixed = {
            "init": "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0",
            "get_maxes": f"cmd=maxes {_LIMITS} rc=0",
            "get_appnum": "cmd=appnum appnum=0 rc=0",
            "get_my_kvsname": f"cmd=my_kvsname kvsname={job} rc=0",
            "get_universe_size": f"cmd=universe_size size={sum(counts)} rc=0",
            "finalize": "cmd=finalize_ack rc=0",
        }
        self.met: set[Lines] = set()  # those that have started MPI
        self.clients: set[Lines] = set()  # and have not ended it

    def answer(self, rank: Lines, line: str) -> str | None:
        """Return why the job must end, if it must."""
        head, _, value = line.partition(" value=")
        fields = dict(word.split("=", 1) for word in head.split() if "=" in word)
        command = fields.get("cmd", "")
        if command in ("init", "finalize"):
            self.met.add(rank)
            (self.clients.add if command == "init" else self.clients.discard)(rank)
        if command in self._fixed:
            rank.write(self._fixed[command])
        elif command == "put":
            self._entries[fields["key"]] = self._new[fields["key"]] = value.strip()
            rank.write("cmd=put_result rc=0")
        elif command == "get":
            found = self._entries.get(fields["key"])
            rank.write("cmd=get_result " + ("rc=-1 msg=absent" if found is None else f"rc=0 value={found}"))
        elif command == "barrier_in":
            self._waiting.append(rank)
            if len(self._waiting) == self._own:
                self._fence(self._new)
                self._new = {}
        else:
            return (
                "aborted MPI" if command == "abort" else f"asked for {line!r:.80}, which this launcher lacks"
            )
        return None

    def release(self, entries: dict[str, str]) -> None:
        self._entries |= entries
        waiting, self._waiting = self._waiting, []
        for rank in waiting:
            rank.write("cmd=barrier_out rc=0")
