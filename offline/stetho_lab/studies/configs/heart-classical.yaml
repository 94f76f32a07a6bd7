version: 1
title: Heart sounds, 36 features and five classical classifiers
notes:
  - PhysioNet 2016 (Liu et al. 2016), normal against abnormal, without the recordings marked unsure.
    The label largely follows the source, so read the score within devices beside every other.

tasks:
  abnormal:
    data: {sets: [physionet2016], classes: {normal: [normal], abnormal: [abnormal]}}

preprocess:
  {rate_hz: 2000, band_hz: [25, 400], filter_order: 4, normalise: peak, segment_s: 3, segments_per_recording: 3}
features: {kind: classical, window_s: 0.030, hop_s: 0.010, bands: 20, coefficients: 13}
classifier: {sensitivity: 0.9, importance: true}
search: {method: grid, folds: 3, segments: 1500}
network:
  mode: heart
  colour_jitter_db: 3 # it hears the mean spectrum, as the MFCC means of the other rows do
  recipe:
    {steps: 600, batch: 32, scene_frames: 150, learning_rate: 0.006, band_masking: 0,
     chances: {sensor: 0, interference: 0}}

dry_run: k-nn
rows:
  decision-tree:
    published: 0.78
    classifier: {kind: tree}
    search: {space: {max_depth: [4, 8, 16], min_samples_leaf: [1, 10]}}
  k-nn:
    published: 0.82
    classifier: {kind: knn}
    search: {space: {n_neighbors: [3, 5, 11, 21]}}
  svm:
    published: 0.84
    classifier: {kind: svm}
    search: {space: {C: [1, 10, 100], gamma: [0.01, 0.03]}}
  random-forest:
    published: 0.88
    classifier: {kind: forest, parameters: {n_estimators: 100}}
    search: {space: {min_samples_leaf: [1, 4]}}
  adaboost: &adaboost
    published: 0.90
    classifier: {kind: adaboost, parameters: {n_estimators: 50, estimator__max_leaf_nodes: 11}} # 10 splits
    search: {space: {learning_rate: [0.3, 1.0]}}
  adaboost-no-mfcc:
    <<: *adaboost
    published: null
    compare_with: adaboost
    features: {kind: classical-no-mfcc}
  adaboost-50-300-hz:
    <<: *adaboost
    published: null
    compare_with: adaboost
    preprocess: {band_hz: [50, 300]}
  streaming: {classifier: {kind: network}, splits: [patient, source]}

quick:
  network: {recipe: {steps: 20}}
  rows: {streaming: {splits: [patient]}}
  folds: 2
  search: {folds: 2}
