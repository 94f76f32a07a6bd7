version: 1
title: Respiratory preprocessing, one step off at a time
notes:
  - ICBHI 2017 (Rocha et al. 2019), and pooled with SPRSound (Zhang et al. 2022) and KAUH (Fraiwan et al. 2021),
    whose rates and levels differ. Every row has the same folds and seed. The random split shows each row
    with the split by patient turned off too.

tasks:
  icbhi-abnormal:
    data:
      sets: [icbhi2017]
      classes:
        normal: [healthy]
        abnormal: [copd, asthma, bronchiectasis, urti, lrti, pneumonia, bronchiolitis]
  icbhi-disease:
    data:
      sets: [icbhi2017]
      classes:
        healthy: [healthy]
        chronic: [copd, asthma, bronchiectasis]
        infection: [urti, lrti, pneumonia, bronchiolitis]
  pooled-sounds:
    data: {sets: [icbhi2017, sprsound, kauh], label: sounds, left_out: dataset}

preprocess:
  {rate_hz: 4000, trim_db: 30, band_hz: [150, 1800], normalise: rms, level: 0.1, segment_s: 5,
   segments_per_recording: 1}
features: {kind: mfcc, window_s: 0.025, hop_s: 0.010, bands: 26, coefficients: 13}
classifier: {kind: svm, smote: true}
search:
  method: optuna
  trials: 8
  folds: 4
  one_validation_part: true
  segments: 1000
  space: {C: [0.1, 30.0], gamma: [0.002, 0.1]}
network: {mode: lung} # no row streams, but its errors are drawn in this mode

dry_run: all-steps
rows:
  all-steps: {classifier: {importance: true}}
  no-resampling: {compare_with: all-steps, step_off: true, preprocess: {rate_hz: null}}
  no-trimming: {compare_with: all-steps, step_off: true, preprocess: {trim_db: null}}
  no-bandpass: {compare_with: all-steps, step_off: true, preprocess: {band_hz: null}}
  no-loudness: {compare_with: all-steps, step_off: true, preprocess: {normalise: null}}
  no-fixed-length: {compare_with: all-steps, step_off: true, preprocess: {segment_s: null}}
  no-smote: {compare_with: all-steps, step_off: true, classifier: {smote: false}}
  no-search: {compare_with: all-steps, step_off: true, search: {method: null}}
  log-mel: {compare_with: all-steps, features: {kind: log-mel-bands}}
  mfcc-augmented: {compare_with: all-steps, features: {augmented_copies: 1}}

quick:
  folds: 2
  search: {trials: 2}
