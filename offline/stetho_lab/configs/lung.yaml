# The recipe of the shipped lung model. heart.yaml explains the settings.
mode: lung
seed: 1

# A long window for wheezes, and a short one for crackles, which last 5 to 15 ms.
views:
  - {sample_rate: 4000, band_hz: [100, 1600], window: 256, hop: 80, n_fft: 256, n_mels: 49, n_mfcc: 49, log_floor: 1.0e-14}
  - {sample_rate: 4000, band_hz: [150, 1600], window: 32, hop: 20, n_fft: 32, n_mels: 6, n_mfcc: 6, log_floor: 1.0e-14}
mean_frames: 300
lag_frames: 8

network: patches
patch_width: 24
width: 64
dilations: [1, 2, 4, 8, 16, 32, 64, 96, 3, 9]
dropout: 0.08
band_masking: 0.3
reads_colour: true

steps: 4400
batch: 24
scene_frames: 450
learning_rate: 0.003
weight_decay: 0.2
loss_weights:
  {phase: 0.5, contact: 0.7, audible: 0.7, other_organ: 0.3, wheeze_now: 1.2, crackles_now: 1.2, wheeze: 0.5,
   crackles: 0.7, unjudgeable: 0.2, voice_now: 0.6, cough_now: 0.6, rubbing_now: 0.4}

shares:
  {cycles_clear: 0.13, cycles_wheeze: 0.10, cycles_crackles: 0.13, events_clear: 0.18, events_wheeze: 0.10,
   events_crackles: 0.11, paced_clear: 0.15, added_wheeze: 0.03, added_crackles: 0.045, textbook: 0.1, poor: 0.02,
   unlabelled: 0.04,
   heart: 0.04, heart_murmur: 0.05, noise: 0.17}
chances: {move: 0.2, sensor: 0.4, interference: 0.15, drowned: 0.02, respeed: 0.7,
  heartbeat: 0.18, other_device: 0.1, rubbing: 0.2, voice: 0.18, distant_voice: 0.15, cough: 0.12, wheeze_too: 0.2}
speed: [0.75, 1.3]

folds: {0: [], 2: [], 4: [Thinklabs]}
test_folds: {noise: 1, donateacry: 1}
prevalence: 0.45
false_alarms: {wheeze: 0.055, crackles: 0.09}

thresholds:
  audible: 0.75
  confirm_s: 2.0
  contact: 0.15 # with no scrape before it, a lift must be this plain
  lifted_s: 0.7
  lost_s: 8
  shortest_s: 4.4 # about one slow breath
  early_caution: 0.6
  hold: 0.25
  stretch_s: 9.6
  stretch_doubt: 2.3
  drowned: 0.35
  plain: 0.89
  wheeze_event: 0.4 # the probability at which an event starts
  crackles_event: 0.75
  wheeze_share: 2.5
  crackles_share: 1.5
  crackles_recurring: 9
  crosstalk: 2.0 # extra log-odds that `present` needs where a heart is loud, since it can pass for either sound
