"""Which files are taken for sound, by FFmpeg's name for the format and by suffix."""

SUFFIXES_BY_FORMAT = {
    "wav": "wav wave bwf rf64",
    "w64": "w64",
    "flac": "flac",
    "ogg": "ogg oga ogv opus spx",
    "mp3": "mp3 mp2 mpga",
    "mov": "m4a m4b m4r m4v mp4 mov qt 3gp 3gpp 3ga 3g2",
    "aiff": "aif aiff aifc",
    "caf": "caf",
    "aac": "aac adts",
    "matroska": "webm weba mkv mka",
    "amr": "amr awb",
    "au": "au snd",
    "asf": "wma wmv asf",
    "avi": "avi",
    "wv": "wv",
    "ac3": "ac3",
    "eac3": "eac3",
    "ape": "ape",
    "tta": "tta",
    "voc": "voc",
    "nistsphere": "sph nist",
    "ircam": "ircam",
    "sox": "sox",
    "dss": "dss",
    "qcp": "qcp",
    "flv": "flv",
    "mpeg": "mpg mpeg",
    "mpegts": "mts m2ts",
}
# FFmpeg sometimes finds these in raw samples.
FORMATS_WITHOUT_SIGNATURE = {"mp3", "aac", "ac3", "eac3", "mpeg", "mpegts"}
AUDIO_SUFFIXES = {f".{suffix}" for suffixes in SUFFIXES_BY_FORMAT.values() for suffix in suffixes.split()}
RAW_SUFFIXES = {".raw", ".pcm", ".bin", ".dat", ".u8", ".s16", ".s24", ".s32", ".f32"}
TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".log"}
WFDB_SUFFIX = ".hea"
DUMP_SUFFIXES = RAW_SUFFIXES | TEXT_SUFFIXES | {WFDB_SUFFIX}
