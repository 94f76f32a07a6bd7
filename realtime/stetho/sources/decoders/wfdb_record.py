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
        stated = wfdb.rdheader(name)
        if 8 * (stated.sig_len or 0) * stated.n_sig > MAX_TABLE_BYTES:
            raise StethoError(f"it holds over {MAX_TABLE_BYTES // 8:,} samples, which is the limit; split it")
        record = wfdb.rdrecord(name)
        signals = np.asarray(record.p_signal, float).T
        return whole(at_full_scale(signals), round(record.fs))
    except FileNotFoundError as error:
        raise StethoError(f"its signal file, {Path(error.filename or '').name}, is not beside it") from None
    except StethoError:
        raise
    except Exception as error:  # wfdb raises every kind, a bare Exception included
        raise StethoError(f"not a WFDB record that can be read ({error}); copy it again") from None
