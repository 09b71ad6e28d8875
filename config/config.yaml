# Every default. config/README.md explains each setting; config/studies/ holds the overlays.
study: demo
data: data
results: null # results/<study>
seed: 0
seeds: [] # of training; [seed] if empty

downloads:
  enabled: true
  folder: downloads
  mirror: null
  addresses: {}
  checksums: {}
  retries: 3
  timeout: 30

classes:
  dataset: generated
  up: null # the data set's own
  front: null
  validation_share: 0.1
  test_share: 0.15
  few_labels: 20
  max_bad_share: 0.01
  keep_clutter: false

generated:
  train_per_class: 40
  test_per_class: 25
  damage: 0.7

representations: [voxels, points, views]
rasters:
  voxels:
    resolution: 32
  points:
    count: 1024
  views:
    size: 128
    azimuths: [30, 120, 210, 300]
    elevation: 25

model:
  width: 16
  code_size: 1024
  min_deviation: 0.02

variants: [joint, solo, no_embedding, no_translation, no_classification, refined]
training:
  epochs: 15
  batch_size: 16
  learning_rate: 0.001
  averaging: 0.995
  reconstruction_scale: 20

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

classifier:
  hidden: [512, 256]
  balanced: true
  noise: 0.03
  epochs: 10
  batch_size: 16
  learning_rate: 0.001
  averaging: 0.995

orientation:
  steps: 6000
  batch_size: 64
  learning_rate: 0.003

tsne:
  perplexity: 30
  max_shapes: 3000

examples:
  count: 3
  steps: 7

segmentation:
  set: generated
  folds: 4
  points_per_part: 3025
  hidden: 256
  grid_hidden: 32
  steps: 100
  batch_size: 16
  learning_rate: 0.001

point_code:
  max_shapes: 500
  hidden: 128
  steps: 400
  batch_size: 16
  learning_rate: 0.003

correspondence:
  sets: [generated]
  max_shapes: 1000
  partners: 5
  repeats: 16
  hidden: 128
  margin: 0.2
  steps: 2000
  batch_size: 16
  learning_rate: 0.0001

matching:
  sets: [creatures, cuts, noise]
  slow: []
  methods: [drc, drc_unlabelled, ravac, drape]
  creatures:
    individuals: 2
    poses: 3
  altered:
    base: creatures
    cut_pairs: 4
    cloud_pairs: 2
    noise_pairs: 2
    noise_levels: [0, 0.1, 0.2, 0.4]
  analysis:
    feature_spacing: 0.5
    sample_radius: 0.17
  svm:
    folds: 5
    grid_step: 2
  drc:
    distortion_floor: 0.3
    label_penalty: 2
  drc_unlabelled:
    distortion_floor: 0.03
    label_penalty: 1
  ravac:
    jump: 2
    vote_width: 0.01
    min_confidence: 0.05
  drape:
    guesses: 1000
    starts: 10
    pieced_starts: 8
    finalists: 3

library:
  codes: [geometric]
  sets: []
  weights: null

extra_tasks: []

figures:
  dpi: 200
  tsne:
    marker_size: 9
  confusion:
    colour_map: Blues

report:
  shapes_inside: false

# These change how long a run takes, and what it makes only by rounding.
compute:
  device: auto
  precision: auto
  compile: auto
  shards: 8
  training_threads: 1
  memory_mb: 2500
  gpu_partition: null
