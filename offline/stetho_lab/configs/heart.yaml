# The recipe of the shipped heart model.
mode: heart
seed: 1

# Features. A frame is 20 ms.
views:
  - {sample_rate: 4000, band_hz: [25, 800], window: 200, hop: 80, n_fft: 256, n_mels: 32, n_mfcc: 32, log_floor: 1.0e-14}
mean_frames: 150 # each frame is set against the mean of this many
lag_frames: 9 # an output describes the frame this far back, so it has seen a little of what follows

# Network.
network: dense # or patches, which learns each small pattern once for every pitch, `patch_width` of them
width: 64
dilations: [1, 2, 4, 8, 16, 32, 3, 9, 27, 1]
dropout: 0.0
band_masking: 0.3
reads_colour: false # whether the mean spectrum, which is dull through a chest, helps to tell a body from the air

# Optimisation.
steps: 5200
batch: 24
scene_frames: 450
learning_rate: 0.003
weight_decay: 0.1
loss_weights:
  {phase: 1.3, contact: 0.5, audible: 0.9, other_organ: 0.1, murmur_now: 1, murmur: 1.2, unjudgeable: 0.4, loud: 0.06}

# What a scene is made from, and how often each change is made to it.
shares:
  {child_murmur: 0.22, child_clear: 0.33, child_unknown: 0.05, adult_clear: 0.12, adult_murmur: 0.03,
   adult_other: 0.02, added_murmur: 0.09, textbook: 0.12, lung: 0.05, noise: 0.15}
chances: {move: 0.2, sensor: 0.5, interference: 0.35, drowned: 0.05, respeed: 0.7,
  rhythm: 0.27, racing: 0.1, extra_sound: 0.12, faint_sound: 0.08}
speed: [0.68, 1.33]

# A model is also trained without each of these folds of patients, and without the sources named
# beside it. What those models make of the patients that they missed sets the thresholds.
folds: {0: [a], 1: [a], 2: [a], 3: [c], 4: [c]}
test_folds: {} # for data sets with no test part: a fold that no model hears
prevalence: null # calibrate as if this share of recordings had the finding; null keeps the corpus's own
false_alarms: {murmur: 0.018} # the share of recordings without the finding that may be called present

# Fixed thresholds, each explained in stetho/models/thresholds.py. Calibration adds the rest.
thresholds:
  audible: 0.4
  confirm_s: 1.4
  lifted_s: 0.6
  lost_s: 6
  shortest_s: 2.8
  early_caution: 2.0
  hold: 0.6
  sound: 0.44
  plain: 0.8
  stretch_s: 9.6
  stretch_doubt: 1.7
  murmur_recurring: 100
  irregular_rhythm_present: 0.6
  irregular_rhythm_absent: -1.7
