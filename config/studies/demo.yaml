# Generated shapes: needs no data, and shows that the workflow runs.
model:
  width: 8
training:
  epochs: 15
  learning_rate: 0.003
refined:
  epochs: 15
orientation:
  steps: 400
point_code:
  steps: 200
segmentation:
  points_per_part: 512
correspondence:
  partners: 3
  steps: 500
  learning_rate: 0.001
matching:
  svm:
    folds: 3
    grid_step: 4
  drape: { guesses: 500, starts: 6, pieced_starts: 0, finalists: 2 }
compute:
  shards: 2
