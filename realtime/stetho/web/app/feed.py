"""Sends the desk's state and its sound to every tab. No tab can hold up the sound, or another tab."""

import asyncio
import json
import time
from base64 import b64encode
from contextlib import suppress
from threading import Event
from typing import TYPE_CHECKING, Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from stetho.findings import MODES, kind_of, marks_of
from stetho.web.app.desk import Desk

if TYPE_CHECKING:
    from stetho.live.station import Station
    from stetho.present.trace import Piece, Trace

RELOAD_S = 5.0  # how long the input outlasts the last tab
STALLED_S = 60.0  # a tab that has not answered for so long no longer counts
_STATE_EVERY_S, _SOUND_EVERY_S, _HEARTBEAT_S = 0.1, 0.012, 1.0
MOST_UNANSWERED = 200
_FIRST_SCREEN_S = 0.4  # loading the models any sooner would hold it up
_NO_TAB = "No tab was open, so stetho stopped listening."
_NO_ANSWER = "The page stopped answering, so stetho stopped listening."


class _Tab:
    def __init__(self) -> None:
        self.outbox: asyncio.Queue[str] = asyncio.Queue()
        self.sent = self.answered = 0
        self.answered_at = time.monotonic()
        self.has_state = self.has_picture = False

    @property
    def keeps_up(self) -> bool:
        return self.sent - self.answered < MOST_UNANSWERED

    def send(self, message: str) -> bool:
        """A tab that is behind is sent nothing, and later gets all afresh."""
        if keeps_up := self.keeps_up:
            self.sent += 1
            self.outbox.put_nowait(message)
        return keeps_up


def _sound_message(trace: "Trace", piece: "Piece", captured_at: list[float] | None) -> str:
    sound: dict[str, Any] = {
        "start_s": piece.start_s,
        "samples": b64encode(piece.samples.astype("<f4").tobytes()).decode(),
        "heat": b64encode(piece.heat.tobytes()).decode(),
        "marks": [mark.to_dict() for mark in piece.marks],
        "captured_at": captured_at,
    }
    if piece.is_whole:
        sound["layout"] = {
            "rate": trace.RATE,
            "span_s": trace.span_s,
            "column_s": trace.column_s,
            "bands": piece.heat.shape[1],
            "band_hz": MODES[trace.mode].shown_hz,
            "kinds": {name: kind_of(name).words for name in marks_of(trace.mode)},
        }
    return json.dumps({"sound": sound})


class Feed:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._tabs: set[_Tab] = set()
        self._pump: asyncio.Task[None] | None = None
        self._traced: tuple[Station, Trace] | None = None
        self._state, self._state_at, self._sent_at, self._left_at = "", 0.0, 0.0, 0.0
        self.visited = Event()
        self.is_timed = False
        self.to_pixels_s: list[float] = []
        """If timed, for each block: from its capture until a page said that it had been shown."""
        self.frames = 0

    async def serve(self, socket: WebSocket) -> None:
        async def send() -> None:
            with suppress(WebSocketDisconnect, RuntimeError):
                while True:
                    await socket.send_text(await tab.outbox.get())

        await socket.accept()
        self._tabs.add(tab := _Tab())
        self._desk.pages, sending = len(self._tabs), asyncio.create_task(send())
        if not self.visited.is_set():
            self.visited.set()
            asyncio.get_running_loop().call_later(_FIRST_SCREEN_S, self._desk.later, self._desk.prepare)
        if not self._pump or self._pump.done():
            self._pump = asyncio.create_task(self._run())
        try:
            async for answer in socket.iter_json():
                tab.answered, tab.answered_at = int(answer["received"]), time.monotonic()
                self.to_pixels_s += (tab.answered_at - float(at) for at in answer["shown"])
                self.frames += int(answer["frames"])
        finally:
            sending.cancel()
            self._tabs.remove(tab)
            self._desk.pages, self._left_at = len(self._tabs), time.monotonic()

    async def _run(self) -> None:
        loop, woken = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(woken.set)

        self._desk.wake = wake
        try:
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_STATE_EVERY_S):  # wait_for can swallow the shutdown
                        await woken.wait()
                woken.clear()
                self._send_sound()
                if time.monotonic() > self._state_at + _STATE_EVERY_S:
                    self._send_state()
                    await self._close_if_unwatched()
                await asyncio.sleep(_SOUND_EVERY_S)
        except Exception as fault:  # no page could show the microphone any more
            self._desk.tell_fault(fault)
            await asyncio.to_thread(self._desk.close_input)

    def _send_sound(self) -> None:
        if not (station := self._desk.station):
            self._traced = None
            return
        from stetho.present.trace import Trace

        if not self._traced or self._traced[0] is not station:
            self._traced = station, Trace(station.opened.source.rate)
            for tab in self._tabs:
                tab.has_picture = False
        trace, updates = self._traced[1], station.watcher.fresh_updates()
        piece = trace.add(updates) if updates else None
        if any(tab.keeps_up and not tab.has_picture for tab in self._tabs):
            piece = trace.whole(trace.mode)
        if piece and (piece.is_whole or len(piece.samples) or piece.marks):
            captured_at = [one.captured_at for one in updates if one.captured_at and len(one.samples)]
            message = _sound_message(trace, piece, captured_at if self.is_timed else None)
            for tab in self._tabs:
                tab.has_picture = tab.send(message)

    def _send_state(self) -> None:
        state, self._state_at = json.dumps({"state": self._desk.state()}), time.monotonic()
        if is_due := state != self._state or self._state_at > self._sent_at + _HEARTBEAT_S:
            self._state, self._sent_at = state, self._state_at
        for tab in self._tabs:
            if is_due or not tab.has_state:
                tab.has_state = tab.send(state)

    async def _close_if_unwatched(self) -> None:
        ends = [self._left_at + RELOAD_S, *(tab.answered_at + STALLED_S for tab in self._tabs)]
        if (station := self._desk.station) and not station.has_ended and time.monotonic() > max(ends):
            await asyncio.to_thread(self._desk.close_input, _NO_ANSWER if self._tabs else _NO_TAB)
