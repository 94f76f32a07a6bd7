"""What a recording's name tells of its site and its person. Where a name could mean two things, it tells neither."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from stetho.errors import ChoiceError
from stetho.files.settings import nearest
from stetho.findings import BOTH, modes_in
from stetho.records.protocol import ChestSite, find_protocol
from stetho.sinks.recorder import read_sidecar

_BEYOND_THE_PROTOCOLS = (
    ChestSite("Side left", "lung", "Ll", "front", 78, 72),
    ChestSite("Side right", "lung", "Lr", "front", 22, 72),
    ChestSite("Trachea", "lung", "Tc", "front", 50, 10),
)
_OTHER_NAMES = {
    "AV": ("aor",),
    "PV": ("pul", "pulm", "pulmonary"),
    "TV": ("tri",),
    "MV": ("mit", "apex", "apical"),
}
# Beside these, a valve's name is part of a diagnosis, or the site is not the one that a code stands for.
_CASTS_DOUBT = re.compile(
    r"(steno|regur|insuff|incomp|prolap|scler|valv|murmur|click|snap|block|fistul|atres|repair|replac|prosth|disease"
    r"|dissec|aneur|coarc|defect|hypert|[eo]+dema|fibros|embol|eject|flow|anter|poster|later)\w*"
    r"|left|right|upper|lower|middle|base|basal|apex|apical|lobe|front|back|side|erb"
)
_TAKE = re.compile(
    r" (?:(?:re)?take ?\d*|try ?\d+|copy(?: \d)?|redo|again|repeat|sit|sitting|sup|supine)(?= )"
)
_PERSON_FIRST = re.compile(
    r"(\d+)_(?:\d[a-z]\d_[A-Z][a-z]_[sm]c_\w+|[\d.]+_[01]_p\d_\d+)"
)  # ICBHI and SPRSound
_EXAM_TAKE = re.compile(r"\d\d-[a-z0-9-]+-take\d+")


def known_sites() -> tuple[ChestSite, ...]:
    return (*find_protocol(BOTH).sites, *_BEYOND_THE_PROTOCOLS)


def _sites(mode: str) -> dict[str, ChestSite]:
    """By each of their spellings."""
    sites = (site for site in known_sites() if site.mode == mode)
    return {
        word.lower(): site
        for site in sites
        for word in (site.name, site.code, *_OTHER_NAMES.get(site.code, ()))
    }


def _words(name: str) -> str:
    """With a space on each side of each."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())
    return f" {' '.join(words)} "


def _less_site(name: str, mode: str) -> tuple[ChestSite | None, str]:
    """The one site that a name tells, and its other words. One digit after the site, at the end, is a take."""
    words, sites = _words(name), _sites(mode)
    mention = re.compile(rf" ({'|'.join(sites)})(?: ?\d(?= $))?(?= )")
    named, rest = {sites[word] for word in mention.findall(words)}, mention.sub("", words)
    is_a_label = re.match(r"[A-Za-z]{2}-\d", name) and name[:2].lower() in sites
    if len(named) != 1 or is_a_label or any(map(_CASTS_DOUBT.fullmatch, rest.split())):
        return None, words
    return named.pop(), rest


def site_in_name(file: str | Path, mode: str) -> ChestSite | None:
    """Such as 123_MV.wav or mitral.wav."""
    return _less_site(Path(file).stem, mode)[0]


def site_named(name: str, mode: str) -> ChestSite:
    if not (site := _sites(mode).get(_words(name).strip())):
        raise ChoiceError(f"there is no {mode} site {name!r}; {nearest(name.lower(), _sites(mode))}")
    return site


def person_in_name(file: Path, mode: str) -> tuple[str, ...]:
    """Its folders and name, less the site and the take. It is the same for one person's recordings."""
    parts = read_sidecar(file).get("parts")
    stem = Path(str(parts[0])).stem if isinstance(parts, list) and file.name in parts else file.stem
    if known := _PERSON_FIRST.fullmatch(stem):
        stem = known[1]
    names = (
        *file.absolute().resolve().parent.parts,
        "" if _EXAM_TAKE.fullmatch(stem) else re.sub(r" ?\(\d+\)$", "", stem),
    )
    return tuple(filter(None, (_TAKE.sub("", _less_site(name, mode)[1]).strip() for name in names)))


def people_among(files: Sequence[str], mode: str) -> list[list[str]]:
    """The files, grouped by whose they seem to be."""
    groups = defaultdict(list)
    for file in files:
        readings = (person_in_name(Path(file), one) for one in modes_in(mode))
        groups[min(readings, key=lambda words: len("".join(words)))].append(file)
    return list(groups.values())
