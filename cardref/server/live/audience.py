"""The pages that follow a live table. The referee only ever drops news in their mailboxes."""

import asyncio
from collections import deque
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from cardref.live.live_table import LiveTable
from cardref.saved.saved_game import SavedGame
from cardref.server.access import Role
from cardref.server.live.status import Status, status_of
from cardref.shapes import Report, ViewJson

# A page that falls further behind than this is sent the whole game again instead.
MAILBOX_SIZE = 64
VIEW_EVERY_SECONDS = 0.1
CAN_SPEAK, SPEAK_HERE = "can-speak", "speak-here"
HOLD, RELEASE = "hold", "release"


class Mailbox:
    """The changes to one game that one page has yet to be sent."""

    def __init__(self, game: SavedGame) -> None:
        self.game = game
        self.reports: deque[Report] = deque()
        self.overflowed = False
        self.has_mail = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        game.listeners.append(self.post)

    def post(self, report: Report) -> None:
        self.overflowed |= len(self.reports) >= MAILBOX_SIZE
        if not self.overflowed:
            self.reports.append(report)
            # The server may be shutting down.
            with suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self.has_mail.set)

    def close(self) -> None:
        self.game.listeners.remove(self.post)


class Audience:
    def __init__(self, table: LiveTable, needs_setup: bool = False) -> None:
        self.table = table
        self.muted = False
        self.needs_setup = needs_setup
        self.pages: set[int] = set()
        # Pages whose browsers let them make sound. The first one does.
        self._speakers: list[WebSocket] = []
        # The page that has paused the table, for no longer than it stays.
        self._holder: WebSocket | None = None

    def status(self) -> Status:
        return status_of(self.table, self.muted, self.needs_setup)

    async def serve(self, page: WebSocket, views: bool, role: Role = Role.OWNER) -> None:
        await page.accept()
        self.pages.add(id(page))
        tasks = list(map(asyncio.create_task, (self._listen(page, role), self._tell(page, views, role))))
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                # Sending to a page that has just gone raises one or the other.
                with suppress(WebSocketDisconnect, RuntimeError):
                    task.result()
        finally:
            for task in tasks:
                task.cancel()
            self.pages.remove(id(page))
            self._release(page)
            self._speakers = [each for each in self._speakers if each is not page]

    async def _listen(self, page: WebSocket, role: Role) -> None:
        while (message := await page.receive())["type"] != "websocket.disconnect":
            if role in (Role.OWNER, Role.SCREEN):
                self._obey(page, message.get("text"))

    def _obey(self, page: WebSocket, word: str | None) -> None:
        others = [each for each in self._speakers if each is not page]
        if word == SPEAK_HERE:
            self._speakers = [page, *others]
        elif word == CAN_SPEAK and len(others) == len(self._speakers):
            self._speakers = [*others, page]
        elif word == HOLD and not self.table.paused:
            self._holder = page
            self.table.pause(True)
        elif word == RELEASE:
            self._release(page)

    def _release(self, page: WebSocket) -> None:
        if self._holder is page:
            self._holder = None
            self.table.pause(False)

    async def _tell(self, page: WebSocket, views: bool, role: Role) -> None:
        while True:
            mailbox = Mailbox(self.table.game)
            try:
                if role is not Role.CAMERA:
                    await page.send_text(await run_in_threadpool(_whole, mailbox.game))
                await self._forward(page, mailbox, views, role)
            finally:
                mailbox.close()

    async def _forward(self, page: WebSocket, mailbox: Mailbox, views: bool, role: Role) -> None:
        told_status, told_view = None, None
        while mailbox.game is self.table.game and not mailbox.overflowed:
            mailbox.has_mail.clear()
            while mailbox.reports:
                report = mailbox.reports.popleft()
                if role is not Role.CAMERA:
                    await page.send_text(report.model_dump_json())
            own = {"speaker": any(each is page for each in self._speakers[:1]), "role": role}
            if (status := self.status().model_copy(update=own)) != told_status:
                told_status = status
                await page.send_text(status.model_dump_json())
            _, view = self.table.shown
            if views and view is not None and view is not told_view:
                told_view = view
                await page.send_text(ViewJson.model_validate(view).model_dump_json())
            with suppress(TimeoutError):
                async with asyncio.timeout(VIEW_EVERY_SECONDS):
                    await mailbox.has_mail.wait()


def _whole(game: SavedGame) -> str:
    return game.report().model_dump_json()
