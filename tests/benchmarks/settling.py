"""Times an act in the window until all that it set off is on the screen."""

import asyncio
import time


async def settled(window, act):
    """Seconds until the tasks that it started have ended, the transcript has its rows, and all is painted."""
    from PySide6.QtCore import QCoreApplication
    from PySide6.QtGui import QCursor

    def unfinished():
        session = window.hub.session
        return asyncio.all_tasks() - earlier - set(session._tasks if session else ())  # those follow the run for ever

    earlier, start, calm = asyncio.all_tasks(), time.perf_counter(), 0
    act()
    async with asyncio.timeout(90):
        while calm < 2:  # a turn of the loop for delayed layouts, and one for what they paint
            if tasks := unfinished():
                await asyncio.wait(tasks)
            busy = window.panes.page.transcript.isVisible() and window.panes.page.transcript.busy
            await asyncio.sleep(0.001 if busy else 0)
            calm = 0 if busy or unfinished() else calm + 1
    QCoreApplication.sendPostedEvents()
    QCursor.pos()  # a round trip to the X server
    return time.perf_counter() - start
