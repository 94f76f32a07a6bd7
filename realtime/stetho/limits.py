"""What stetho accepts. These need no heavy import, so that `--help` can show them."""

MIN_RATE_HZ, MAX_RATE_HZ = 1_000, 384_000
MAX_CHANNELS = 32
MAX_FILE_BYTES = 64 * 2**30
MAX_TABLE_BYTES = 512 * 2**20  # text and WFDB records are read whole
MAX_DURATION_S = 72 * 3600
# Each raw format's width in bytes and NumPy type. Three-byte samples are widened to four.
PCM_FORMATS = {
    "u8": (1, "u1"),
    "s16le": (2, "<i2"),
    "s16be": (2, ">i2"),
    "s24le": (3, "<i4"),
    "s32le": (4, "<i4"),
    "f32le": (4, "<f4"),
}
TEXT_FORMAT = "text"  # numbers, written out
STREAM_FORMATS = (*PCM_FORMATS, TEXT_FORMAT)
DEFAULT_BAUD = 115_200
EXPORT_FORMATS = ("csv", "audacity", "tsv", "fhir")
SLOWEST, FASTEST = 0.1, 1000  # times real time
