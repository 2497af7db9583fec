"""What all runs of a home spend each day. Money is reserved here before a call, so parallel runs share one cap."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from workbench.core.budget import Allowance
from workbench.core.config import Pool
from workbench.core.money import to_nano
from workbench.store.control import Control
from workbench.store.home import Home
from workbench.store.locks import owner
from workbench.store.settings import load_settings


@dataclass(frozen=True)
class Day:
    nano_usd: int  # spent, and reserved for calls under way
    cap: int | None


class Ledger:
    def __init__(self, home: Home, control: Control, clock: Callable[[], float] = time.time) -> None:
        self._home, self._control, self._clock = home, control, clock

    def cap(self) -> int | None:
        daily = load_settings(self._home).daily_usd
        return None if daily is None else to_nano(daily)

    def today(self) -> Day:
        if not self._home.control.exists():
            return Day(0, self.cap())
        with self._control.transaction() as connection:
            return Day(connection.execute(_SUM.format("day"), (self._day(),)).fetchone()[0], self.cap())

    def reserve(self, run: str, least: int, most: int, pool: Pool | None = None) -> Allowance:
        """As much of `most` as the day and the pool have left, or nothing if that is less than `least`.

        A pool's runs are being compared, so none gets less than `most` while another's call holds money.
        """
        day = self._day()
        caps = [("day", day, self.cap()), *([("pool", pool.id, pool.nano_usd)] if pool else [])]
        with self._control.transaction() as connection:
            # A run makes one call at a time, so a reservation of its own that is still open was lost in a crash.
            connection.execute("UPDATE spend SET settled = 1 WHERE run = ? AND settled = 0", (run,))
            for column, key, cap in caps:
                if cap is None:
                    continue
                used: int = connection.execute(_SUM.format(column), (key,)).fetchone()[0]
                if cap - used >= max(least, most):
                    continue
                query = f"SELECT run FROM spend WHERE {column} = ? AND settled = 0"
                busy = any(owner(self._home.worker_lock(other)) for (other,) in connection.execute(query, (key,)))
                if (most := min(most, cap - used)) < least or (busy and column == "pool"):
                    renewed_at = self._midnight() if column == "day" else None
                    return Allowance(None, busy=busy, used=used, cap=cap, renewed_at=renewed_at)
            connection.execute(
                "INSERT INTO spend (run, day, pool, nano_usd, settled) VALUES (?, ?, ?, ?, 0)",
                (run, day, pool.id if pool else None, most),
            )
        return Allowance(most)

    def settle(self, run: str, nano_usd: int) -> None:
        with self._control.transaction() as connection:
            connection.execute(
                "UPDATE spend SET nano_usd = ?, settled = 1 WHERE run = ? AND settled = 0", (nano_usd, run)
            )

    def charge(self, run: str, nano_usd: int, pool: Pool | None = None) -> None:
        with self._control.transaction() as connection:
            connection.execute(
                "INSERT INTO spend (run, day, pool, nano_usd, settled) VALUES (?, ?, ?, ?, 1)",
                (run, self._day(), pool.id if pool else None, nano_usd),
            )

    def _day(self) -> str:
        return datetime.fromtimestamp(self._clock()).date().isoformat()

    def _midnight(self) -> float:
        return (datetime.fromisoformat(self._day()) + timedelta(days=1)).timestamp()


_SUM = "SELECT coalesce(sum(nano_usd), 0) FROM spend WHERE {} = ?"
