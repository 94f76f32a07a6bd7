"""Run by the ARM Python for test_arm.py: prints what it makes of each recording, and of its own kernels."""

import json
import platform
import re
import sys

import numpy as np

import stetho
from stetho.dsp import mfcc, resample
from stetho.models.model import load_model
from stetho_lab.parity.checks import front_end_checks, model_checks

heart_file, lung_file = sys.argv[1:]
summaries, checks, rng = [], [], np.random.default_rng(0)
for file, mode in ((heart_file, "heart"), (lung_file, "lung")):
    summaries.append(stetho.analyze(file, mode).to_dict())
    (samples, rate), model = stetho.load(file), load_model(mode)
    samples = samples[: 3 * rate]
    checks += [check for spec in model.card.specs for check in front_end_checks(samples, rate, spec, rng)]
    checks += model_checks(samples, rate, model, rng, None)

# A fused multiply-add on four floats in a vector register is NEON's alone.
kernels = {
    name: one
    for module in (mfcc, resample)
    for name, one in vars(module).items()
    if getattr(one, "stats", None) and one.stats.cache_path and one.signatures
}
neon = {
    name: len(re.findall(r"fmla\s+v\d+\.4s", "".join(kernel.inspect_asm().values())))
    for name, kernel in kernels.items()
}
checked = [(check.stage, check.passed) for check in checks]
print(json.dumps({"machine": platform.machine(), "summaries": summaries, "checks": checked, "neon": neon}))
