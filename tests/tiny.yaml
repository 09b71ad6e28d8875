# The demo study, shrunk until the whole workflow runs in about a minute.
generated: { train_per_class: 5, test_per_class: 2, damage: 0 }
rasters:
  voxels: { resolution: 16 }
  points: { count: 64 }
  views: { size: 32 }
model: { width: 2, code_size: 16 }
training: { epochs: 2 }
refined: { epochs: 2, batch_size: 8, min_epoch_steps: 1 }
orientation: { steps: 2 }
completion: { steps: 2 }
point_code: { max_shapes: 2, hidden: 8, steps: 2 }
downloads: { enabled: false }
classifier: { hidden: [16], epochs: 2 }
examples: { count: 2, steps: 3 }
library: { codes: [geometric], sets: [] }
figures: { dpi: 40 }
segmentation: { points_per_part: 16, hidden: 4, grid_hidden: 4, steps: 2 }
correspondence: { partners: 1, hidden: 8, steps: 2 }
matching:
  creatures: { individuals: 1, poses: 3 }
  altered: { cut_pairs: 1, noise_pairs: 1, noise_levels: [0, 0.2] }
  svm: { folds: 3, grid_step: 10 }
  drape: { guesses: 100, starts: 1, pieced_starts: 0, finalists: 1 }
