"""Where each data set comes from, whose work it is, and on what terms."""

from typing import NamedTuple


class Publisher(NamedTuple):
    credit: str
    page: str
    terms: str
    addresses: tuple[str, ...] = ()
    """Empty if the files can only be fetched in a browser."""
    checksums: str | None = None
    """The address of a list of SHA-256 sums, of the files inside the download."""
    known_sums: tuple[tuple[str, str], ...] = ()
    """The name and SHA-256 sum of each download."""


_CIRCOR = "circor-heart-sound"
_CHALLENGE = "https://physionet.org/files/challenge-2016/1.0.0"
_ICBHI = "https://bhichallenge.med.auth.gr/sites/default/files/ICBHI_final_database"
_SPRSOUND = "https://github.com/SJTU-YONGFU-RESEARCH-GRP/SPRSound"
_ODC_BY = "Open Data Commons Attribution License 1.0"

PUBLISHERS = {
    "circor2022": Publisher(
        "The CirCor DigiScope Phonocardiogram Dataset, Oliveira et al. 2021",
        f"https://physionet.org/content/{_CIRCOR}/1.0.3/",
        _ODC_BY,
        (
            f"https://physionet.org/static/published-projects/{_CIRCOR}/"
            "the-circor-digiscope-phonocardiogram-dataset-1.0.3.zip",
        ),
        f"https://physionet.org/files/{_CIRCOR}/1.0.3/SHA256SUMS.txt",
    ),
    "physionet2016": Publisher(
        "PhysioNet/Computing in Cardiology Challenge 2016, Liu et al. 2016",
        "https://physionet.org/content/challenge-2016/1.0.0/",
        _ODC_BY,
        (f"{_CHALLENGE}/training.zip", f"{_CHALLENGE}/annotations.zip"),
        known_sums=(
            ("training.zip", "e750fbfd0ca60288f44eb45e4065b356defb821f249baa28b8cb02b576ae6dcb"),
            ("annotations.zip", "142e265049e33136f9d9da6886a88f0a2401be674988aa6a6cfaef7ff55a1f0b"),
        ),
    ),
    "icbhi2017": Publisher(
        "ICBHI 2017 Respiratory Sound Database, Rocha et al. 2019",
        "https://bhichallenge.med.auth.gr/ICBHI_2017_Challenge",
        "freely available for research",
        (
            f"{_ICBHI}/ICBHI_Challenge_diagnosis.txt",
            f"{_ICBHI}/ICBHI_challenge_train_test.txt",
            f"{_ICBHI}/ICBHI_final_database.zip",
        ),
    ),
    "sprsound": Publisher(
        "SPRSound, Zhang et al. 2022",
        _SPRSOUND,
        "we could not verify its licence",
        (f"{_SPRSOUND}/archive/174500e401f4ebf54061414c2fe082c7dccfb9d2.zip",),
    ),
    "kauh": Publisher(
        "Lung sounds of King Abdullah University Hospital, Fraiwan et al. 2021",
        "https://data.mendeley.com/datasets/jwyy9np4gv/3",
        "CC BY 4.0",
    ),
    "noise": Publisher(
        "ESC-10, Piczak 2015, and the Free Spoken Digit Dataset",
        "https://github.com/karolpiczak/ESC-10 and https://github.com/Jakobovski/free-spoken-digit-dataset",
        "CC BY 3.0 and CC BY-SA 4.0",
        (
            "https://github.com/karolpiczak/ESC-10/archive/ba074f080951b4d289adf406f0e3e0102d66d832.zip",
            "https://github.com/Jakobovski/free-spoken-digit-dataset/archive/refs/heads/master.zip",
        ),
    ),
}
