# Generated shapes: needs no data, and shows that the workflow runs.
model:
  width: 8
training:
  epochs: 8
  batch_size: 8
  learning_rate: 0.007
  reconstruction_scale: 100
refined:
  epochs: 12
  learning_rate: 0.01
orientation:
  steps: 150
completion:
  steps: 100
point_code:
  max_shapes: 24
  steps: 60
  hidden: 64
segmentation:
  points_per_part: 256
  hidden: 64
  steps: 40
correspondence:
  partners: 2
  steps: 100
  learning_rate: 0.001
matching:
  altered: { cut_pairs: 2, noise_pairs: 1, noise_levels: [0, 0.2, 0.4] }
  svm:
    folds: 3
    grid_step: 4
  drape: { guesses: 300, starts: 3, pieced_starts: 0, finalists: 1 }
figures:
  dpi: 150
compute:
  shards: 2
