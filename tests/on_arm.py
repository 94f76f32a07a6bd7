"""Run by the ARM Python for test_arm.py: prints what it makes of each recording, and of its own kernels."""

import json
import platform
import re
import sys

import numpy as np

import stetho
from stetho.dsp import mfcc, resample
from stetho.models.model import load_model

found = {"machine": platform.machine(), "summaries": [], "features": []}
for file, mode in zip(sys.argv[1:], ("heart", "lung"), strict=True):
    found["summaries"].append(stetho.analyze(file, mode).to_dict())
    (samples, rate), spec = stetho.load(file), load_model(mode).card.specs[0]
    pieces = np.split(samples, np.sort(np.random.default_rng(0).integers(len(samples), size=200)))
    streamed = np.concatenate([*map(stetho.FrontEnd(spec, rate).push, pieces)])
    found["features"].append([streamed.tolist(), stetho.FrontEnd(spec, rate).push(samples).tolist()])

# A multiply-add on four floats in one register is NEON's.
found["neon"] = {
    kernel.__name__: len(re.findall(r"fmla\s+v\d+\.4s", "".join(kernel.inspect_asm().values())))
    for kernel in (mfcc.push_samples, resample._resample)
}
print(json.dumps(found))
