"""Raw PCM, as a board's output is dumped to disk."""

from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

import numpy as np

from stetho.errors import ChoiceError
from stetho.limits import PCM_FORMATS
from stetho.sources.base import WRONG_FORMAT, Block
from stetho.sources.decoders import BLOCK_FRAMES, Decoded
from stetho.sources.pcm import PcmReader


def raw_pcm(file: BinaryIO, rate: int | None, form: str | None) -> Decoded:
    if not (rate and form):
        raise ChoiceError(
            "raw PCM has no header, so it needs --rate and --format, such as --rate 8000 --format s16le"
        )
    width, reader = PCM_FORMATS[form][0], PcmReader(form, rate)

    def blocks() -> Iterator[Block]:
        file.seek(0)
        position = slips = 0
        for content in chain(iter(lambda: file.read(BLOCK_FRAMES * width), b""), [b""]):
            for lost, frames in reader.push(content):
                yield Block(
                    np.pad(frames, ((0, 0), (lost, 0))),
                    position,
                    fault=WRONG_FORMAT if reader.misread else None,
                )
                position, slips = position + lost + frames.shape[1], slips + bool(lost)
        if slips:
            decoded.remarks.append(
                f"Bytes are missing in {slips} place{'s' * (slips > 1)}, where the sound has a short gap."
            )

    decoded = Decoded(rate, 1, file.seek(0, 2) / width / rate, blocks())
    return decoded
