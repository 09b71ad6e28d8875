# README.md lists every setting with its default, and studies/ holds the presets.
study: demo

# A row for each variant: its title, its switches and encoders, and what it changes in `training`.
joint: { title: Shape Unicode, paper_heads: true }
solo:
  title: Solo
  paper_heads: true
  translation: false
  embedding: false
  shared_linear_layer: false
no_embedding: { title: Without embedding loss, tasks: false, embedding: false }
no_translation: { title: Without translation loss, tasks: false, translation: false }
no_classification: { title: Without classification loss, tasks: false, classification: false }
refined:
  title: Refined (our recipe)
  decoders: { voxels: fine_grid }
  epochs: 44
  batch_size: 16
  learning_rate: 0.003
  reconstruction_scale: 12
  min_epoch_steps: 20
  schedule: cosine
  weight_decay: 0.05
  class_stretch: 0.15
  contrast: 8
  temperature: 0.2
  kinship: 0.05
  label_smoothing: 0.1
  class_balance: 0.5
  decode_once: true
  cpu_bfloat16: true
  teacher: 4
  turned: 0.25
  learn_metric: true
