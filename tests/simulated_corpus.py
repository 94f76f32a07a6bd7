"""A small corpus of simulated sound, laid out and labelled as each publisher does it."""

import csv
import json

import numpy as np
from scipy.io import savemat

from stetho.sources import simulator
from stetho_lab.synthesis import noise
from support import at_rate, lung, save

STATES = ("S1", "systole", "S2", "diastole")


def put(path, content, rate=4000, **how):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        path.write_text(content, encoding="utf-8")
    else:
        save(path, at_rate(np.asarray(content, "f4"), 4000, rate), rate, **how)


def put_table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)


def labelled_heart(seed, murmur):
    rng = np.random.default_rng(seed)
    sound, sounds = simulator.heart_sound(rng, "murmur" if murmur else "normal", 12, rng.uniform(80, 120))
    edges_s = [time_s for _, *times_s in sounds for time_s in times_s if time_s < 11.9]
    sound += 10 ** rng.uniform(-3, -1.7) * rng.standard_normal(len(sound))
    return sound, [(edges_s[n], edges_s[n + 1], n % 4) for n in range(len(edges_s) - 1)]


def circor(root):
    rows = []
    for number in range(20):
        murmur, name = number % 2, str(100 + number)
        for seed, site in enumerate(("AV", "MV")):
            sound, states = labelled_heart(2 * number + seed, murmur)
            put(root / f"training_data/{name}_{site}.wav", sound)
            put(
                root / f"training_data/{name}_{site}.tsv",
                "".join(f"{a}\t{b}\t{state + 1}\n" for a, b, state in states),
            )
        told = {
            "Murmur locations": "AV+MV",
            "Most audible location": "MV",
            "Systolic murmur timing": "Holosystolic",
            "Systolic murmur grading": "III/VI",
        }
        about = {
            "Patient ID": name,
            "Age": "Child",
            "Murmur": ("Absent", "Present")[murmur],
            "Diastolic murmur timing": "nan",
        }
        rows.append(
            about
            | {"Additional ID": {0: "102.0", 2: "100.0"}.get(number, "nan")}
            | {key: value if murmur else "nan" for key, value in told.items()}
        )
    put_table(root / "training_data.csv", rows)


def physionet(root):
    rows, notes = [], root / "annotations"
    for source in "ace":
        names = [f"{source}{number:04}" for number in range(12)]
        put(
            notes / f"updated/training-{source}/REFERENCE_withSQI.csv",
            "".join(f"{name},{(-1, 1)[n % 2]},1\n" for n, name in enumerate(names)),
        )
        for number, name in enumerate(names):
            # A label that is sometimes wrong keeps a study's scores from being perfect, and so all alike.
            sound, states = labelled_heart([ord(source), number], number % 2 != (number > 8))
            put(root / f"training-{source}/{name}.wav", sound, 2000)
            folder = notes / f"hand_corrected/training-{source}_StateAns"
            folder.mkdir(parents=True, exist_ok=True)
            savemat(
                folder / f"{name}_StateAns.mat",
                {"state_ans": np.array([(1 + 2000 * a, STATES[s]) for a, _, s in states], object)},
            )
            rows.append({"Challenge record name": name, "Diagnosis": ("Normal", "MR")[number % 2]})
    put_table(notes / "Online Appendix_training set.csv", rows)


def breaths(seed):
    kind = ("normal", "wheeze", "crackles")[seed % 3]
    sound = lung(kind, 10, 20, seed)
    return (
        kind,
        sound + 0.002 * np.random.default_rng(seed).standard_normal(len(sound)),
        [(0.3 + 3 * n, 3.3 + 3 * n) for n in range(3)],
    )


def icbhi(root):
    split = diagnoses = ""
    for number in range(24):
        (kind, sound, cycles), name = (
            breaths(number),
            f"{101 + number}_1b1_Al_sc_{('Meditron', 'Litt3200')[number % 2]}",
        )
        put(root / f"ICBHI_final_database/{name}.wav", sound)
        put(
            root / f"ICBHI_final_database/{name}.txt",
            "".join(f"{a}\t{b}\t{kind == 'crackles':d}\t{kind == 'wheeze':d}\n" for a, b in cycles),
        )
        split += f"{name}\t{'test' if number >= 18 else 'train'}\n"
        diagnoses += f"{101 + number}\t{('Healthy', 'COPD', 'Pneumonia')[number % 3]}\n"
    put(root / "ICBHI_challenge_train_test.txt", split)
    put(root / "ICBHI_Challenge_diagnosis.txt", diagnoses)


def sprsound(root):
    for number in range(24):
        (kind, sound, cycles), name = breaths(100 + number), f"{4000 + number}_3.1_0_p1_{number}"
        notes, sounds = (
            ("test2022_json/inter_test_json", "test2022_wav")
            if number >= 18
            else ("train2022_json", "train2022_wav")
        )
        label = {"normal": "Normal", "wheeze": "Wheeze", "crackles": "Fine Crackle"}[kind]
        events = [
            {"start": str(round(1000 * a)), "end": str(round(1000 * b)), "type": label} for a, b in cycles
        ]
        put(root / f"BioCAS2022/{sounds}/{name}.wav", sound, 8000)
        put(
            root / f"BioCAS2022/{notes}/{name}.json",
            json.dumps({"record_annotation": "Normal", "event_annotation": events}),
        )


def kauh(root):
    for number in range(18):
        kind, sound, _ = breaths(200 + number)
        told = {"normal": "N,N", "wheeze": "Asthma,E W", "crackles": "Pneumonia,Crep"}[kind]
        put(root / f"Audio Files/{'BD'[number % 2]}P{number + 1}_{told},P L L,40,F.wav", sound)


def others(root):
    rng = np.random.default_rng(0)
    for number in range(5):
        put(
            root / f"noise/ESC-10/001 - Rain/{number + 1}-1-A.ogg",
            noise.synthesize("air", rng, 20_000),
            48_000,
            codec="libopus",
        )
        put(
            root / f"noise/fsdd/recordings/1_speaker{number}_0.wav",
            noise.synthesize("music", rng, 2000),
            8000,
        )
        put(
            root / f"donateacry/donateacry_corpus_cleaned/hungry/{number:036}-1.wav",
            noise.synthesize("siren", rng, 20_000),
            8000,
        )
        cough = np.pad(0.5 * rng.standard_normal(1600), (2000, 36_400))
        put(
            root / f"respiratory_tr/RespiratoryDatabase@TR/H00{number}_L1.wav",
            lung(length_s=10, seed=number) + cough,
        )
        for device in ("ThinklabsO", "RRinervasO"):
            put(
                root / f"rrujo/Database/Dataset {device}/12/202300{number}.wav",
                lung(length_s=24, per_min=12, seed=number),
            )
    for number in range(10):
        rhythm, spread = (("N", 0.02), ("AFIB/AFL", 0.25))[number % 2]
        beats = [
            {"time_second": s, "beat_type": "N", "rhythm_label": rhythm, "bad_signal_quality": False}
            for s in np.cumsum(0.8 * rng.lognormal(0, spread, 90))
        ]
        put_table(root / f"vitaldb_arrhythmia/LabelFile/Annotation_Files/Annotation_file_{number}.csv", beats)
    for seed, kind in enumerate(("N", "MR")):
        put(
            root / f"checks/yaseen2018/{kind}/New_{kind}_001.wav",
            labelled_heart(seed, seed)[0][:12_000],
            8000,
        )


def write_corpus(root):
    for name, write in {
        "circor2022": circor,
        "physionet2016": physionet,
        "icbhi2017": icbhi,
        "sprsound": sprsound,
        "kauh": kauh,
    }.items():
        write(root / name)
    others(root)
    return root
