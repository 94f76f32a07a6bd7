"""PhysioNet's records: a .hea header, and the signal files that it names."""

from pathlib import Path

import numpy as np

from stetho.errors import StethoError, needing_extra
from stetho.limits import MAX_TABLE_BYTES
from stetho.sources.decoders import Decoded, whole
from stetho.sources.numbers import at_full_scale


def wfdb_record(header: Path) -> Decoded:
    with needing_extra("wfdb"):
        import wfdb

    name = str(header.absolute().with_suffix(""))
    try:
        stated = wfdb.read_header(name)
        if 8 * (stated.n_frames or 0) * stated.n_signals > MAX_TABLE_BYTES:
            raise StethoError(f"it holds over {MAX_TABLE_BYTES // 8:,} samples, which is the limit; split it")
        record = wfdb.read_record(name, layout="expanded")
        length = max(map(len, record.signals.values))  # of signals at several rates, the sound is the fastest
        signals = np.array([signal for signal in record.signals.values if len(signal) == length], float)
        return whole(at_full_scale(signals), round(stated.fs * length / record.metadata.n_frames))
    except FileNotFoundError:
        raise StethoError(
            "a signal file that it names is not beside it; copy all of the record's files"
        ) from None
    except StethoError:
        raise
    except Exception as error:  # wfdb raises every kind, a bare Exception included
        raise StethoError(f"not a WFDB record that can be read ({error}); copy it again") from None
