version: 1
title: Lung disease from seven representations
notes:
  - ICBHI 2017 (Rocha et al. 2019) and KAUH (Fraiwan et al. 2021). The published figures come from other,
    private recordings. In ICBHI the device and the patient's age give the diagnosis away.

tasks:
  disease:
    data:
      sets: [icbhi2017, kauh]
      classes: {normal: [healthy, n], asthma: [asthma], COPD: [copd], pneumonia: [pneumonia]}
      left_out: dataset
      recordings_per_patient: 6 # one COPD patient has 66

one_random_fold: true
preprocess: {rate_hz: 16000, band_hz: [50, 2000], normalise: peak, segment_s: 4, segments_per_recording: 3}
features:
  {window_s: 0.064, hop_s: 0.032, band_hz: [50, 2000], bands: 64, log_scale: 10, voices_per_octave: 32, q: 32,
   picture_size: 32}
classifier: {kind: cnn}
cnn: {channels: [32, 64, 128], learning_rate: 0.001, batch: 16, epochs: 20, patience: 4, augment: false}
network:
  mode: lung
  colour_jitter_db: 0.3 # it hears the mean spectrum, as the other rows do
  recipe:
    {steps: 500, batch: 32, scene_frames: 150, width: 32, dilations: [1, 2, 4, 8, 16, 32], band_masking: 0,
     chances: {sensor: 0, interference: 0, respeed: 0}}

dry_run: mfcc-svm
rows:
  spectrogram: {published: 0.891, features: {kind: spectrogram}}
  mel: {published: 0.936, features: {kind: mel}}
  log-mel: {published: 0.954, features: {kind: log-mel}}
  scalogram: {published: 0.898, features: {kind: scalogram}}
  constant-q: {published: 0.940, features: {kind: constant-q}}
  gammatone: {published: 0.918, features: {kind: gammatone}}
  mfcc-svm:
    published: 0.7796
    features: {kind: mfcc, window_s: 0.025, hop_s: 0.010, bands: 26, coefficients: 13}
    classifier: {kind: svm, prune_above: 0.9, pca_variance: 0.95, importance: true}
    search: {method: grid, folds: 10, space: {C: [1, 10, 100], gamma: [0.003, 0.01, 0.03, 0.1]}}
  streaming: {classifier: {kind: network}, splits: [patient, source]}

quick:
  network: {recipe: {steps: 20}}
  rows: {streaming: {splits: [patient]}}
  folds: 2
  preprocess: {segments_per_recording: 1}
  cnn: {epochs: 3}
