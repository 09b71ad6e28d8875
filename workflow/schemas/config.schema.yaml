$schema: https://json-schema.org/draft/2020-12/schema
description: Settings of the workflow, checked after they are merged with config/config.yaml.

$defs:
  count: &count { type: integer, minimum: 1 }
  batch: &batch { type: integer, minimum: 2 }
  positive: &positive { type: number, exclusiveMinimum: 0 }
  share: &share { type: number, minimum: 0, exclusiveMaximum: 1 }
  dpi: &dpi { type: integer, minimum: 30, maximum: 1200 }
  section: &section { type: object, additionalProperties: false }
  plain_figure: &plain_figure
    <<: *section
    properties: { dpi: *dpi }
  # The settings gain one of these for each variant.
  variant:
    <<: *section
    properties:
      epochs: *count
      batch_size: *batch
      learning_rate: *positive
      reconstruction_scale: *positive
      min_epoch_steps: *count
      schedule: { enum: [constant, cosine] }
      weight_decay: { type: number, minimum: 0 }
      stretch: *share
      class_stretch: *share
      contrast: { type: number, minimum: 0 }
      temperature: *positive
      kinship: *share
      label_smoothing: *share
      class_balance: { type: number, minimum: 0, maximum: 1 }
      decode_once: { type: boolean }
      cpu_bfloat16: { type: boolean }
      teacher: { type: number, minimum: 0 }
      turned: { type: number, minimum: 0, maximum: 1 }
      learn_metric: { type: boolean }
      averaging: *share
      title: { type: string }
      encoders: { type: object, additionalProperties: { type: string } }
      decoders: { type: object, additionalProperties: { type: string } }
      translation: { type: boolean }
      embedding: { type: boolean }
      classification: { type: boolean }
      shared_linear_layer: { type: boolean }
      tasks: { type: boolean }
      paper_heads: { type: boolean }

<<: *section
properties:
  study: { type: string }
  data: { type: string, minLength: 1 }
  results:
    type: [string, "null"]
    pattern: "^[^{}]+$"
    description: a path without braces, which Snakemake takes for wildcards
  seed: &seed { type: integer, minimum: 0, maximum: 4294967295 }
  seeds: { type: array, items: *seed, uniqueItems: true }
  downloads:
    <<: *section
    properties:
      enabled: { type: boolean }
      folder: { type: string, minLength: 1 }
      mirror: &address
        type: [string, "null"]
        pattern: "^(?![A-Za-z0-9]+://[^/]*@).+$"
        description: an address with no password; put that in ~/.netrc
      addresses:
        type: object
        additionalProperties: { <<: *address, type: [string, array, "null"], items: *address }
      checksums:
        type: object
        additionalProperties:
          type: [string, "null"]
          pattern: "^(md5|sha1|sha256):[0-9A-Fa-f]+$"
          description: "md5:, sha1: or sha256:, and then hexadecimal digits"
      retries: { type: integer, minimum: 0, maximum: 10 }
      timeout: *positive
  classes:
    <<: *section
    properties:
      dataset: { type: string }
      up: { enum: [auto, any, x, "y", z, -x, -y, -z, null] }
      front: { enum: [x, "y", z, -x, -y, -z, null] }
      test_share: { type: number, exclusiveMinimum: 0, maximum: 0.5 }
      validation_share: { type: number, exclusiveMinimum: 0, maximum: 0.5 }
      few_labels: { type: integer, minimum: 0 }
      max_bad_share: *share
      keep_clutter: { type: boolean }
  generated:
    <<: *section
    properties:
      train_per_class: { type: integer, minimum: 3 }
      test_per_class: *count
      damage: { type: number, minimum: 0, maximum: 1 }
  representations: { type: array, items: { type: string }, uniqueItems: true, minItems: 1 }
  rasters:
    <<: *section
    properties:
      voxels:
        <<: *section
        properties:
          resolution: { type: integer, enum: [16, 32, 64, 128] }
      points:
        <<: *section
        properties:
          count: { type: integer, minimum: 16, maximum: 16384 }
      views:
        <<: *section
        properties:
          size: { type: integer, enum: [32, 64, 128, 256, 512] }
          azimuths: { type: array, items: { type: number }, minItems: 1, maxItems: 24 }
          elevation: { type: number, minimum: -90, maximum: 90 }
  model:
    <<: *section
    properties:
      width: *count
      code_size: { type: integer, minimum: 2 }
      min_deviation: *positive
  variants:
    type: array
    uniqueItems: true
    items:
      type: string
      pattern: "^(?!local$|ensembles$)[A-Za-z][A-Za-z0-9_]*$"
      description: letters, digits and _, but not local or ensembles
  training:
    <<: *section
    properties:
      epochs: *count
      batch_size: *batch
      learning_rate: *positive
      averaging: *share
      reconstruction_scale: *positive
  classifier:
    <<: *section
    properties:
      hidden: { type: array, items: *count }
      balanced: { type: boolean }
      noise: { type: number, minimum: 0 }
      epochs: *count
      batch_size: *batch
      learning_rate: *positive
      averaging: *share
  orientation:
    <<: *section
    properties: { steps: *count, batch_size: *batch, learning_rate: *positive }
  point_code:
    <<: *section
    properties:
      max_shapes: *count
      hidden: *count
      steps: *count
      batch_size: *count
      learning_rate: *positive
  tsne:
    <<: *section
    properties:
      perplexity: *positive
      max_shapes: { type: integer, minimum: 2 }
  examples:
    <<: *section
    properties:
      count: { type: integer, minimum: 2, maximum: 12 }
      steps: { type: integer, minimum: 3, maximum: 20 }
  segmentation:
    <<: *section
    properties:
      set: { enum: [generated, psb, shapenetpart, own_parts, none] }
      folds: { type: integer, minimum: 2 }
      grid_hidden: *count
      points_per_part: { type: integer, minimum: 1, maximum: 16384 }
      hidden: *count
      steps: *count
      batch_size: *count
      learning_rate: *positive
  correspondence:
    <<: *section
    properties:
      sets:
        type: array
        items: { enum: [generated, keypointnet, shrec07, bhcp, own_keypoints] }
        uniqueItems: true
      max_shapes: { type: integer, minimum: 2 }
      partners: *count
      repeats: *count
      hidden: *count
      margin: *positive
      steps: *count
      batch_size: *count
      learning_rate: *positive
  matching:
    <<: *section
    properties:
      sets: { type: array, items: { type: string }, uniqueItems: true }
      slow: { type: array, items: { type: string }, uniqueItems: true }
      methods:
        type: array
        items: { type: string }
        uniqueItems: true
        minItems: 1
      creatures:
        <<: *section
        properties: { individuals: *count, poses: { type: integer, minimum: 3 } }
      altered:
        <<: *section
        properties:
          base: { enum: [creatures, scape, tosca] }
          cut_pairs: *count
          cloud_pairs: *count
          noise_pairs: *count
          noise_levels:
            type: array
            items: { type: number, minimum: 0 }
            uniqueItems: true
            minItems: 1
      analysis:
        <<: *section
        properties:
          feature_spacing: { type: number, exclusiveMinimum: 0, maximum: 1 }
          sample_radius: { type: number, minimum: 0.08, maximum: 0.3 }
      svm:
        <<: *section
        properties:
          folds: { type: integer, minimum: 3 }
          grid_step: { type: integer, enum: [1, 2, 4, 5, 10] }
      drc:
        <<: *section
        properties: { distortion_floor: *positive, label_penalty: { type: number, minimum: 1 } }
      drc_unlabelled:
        <<: *section
        properties: { distortion_floor: *positive, label_penalty: { type: number, const: 1 } }
      ravac:
        <<: *section
        properties: { jump: *positive, vote_width: *positive, min_confidence: *share }
      drape:
        <<: *section
        properties:
          guesses: { type: integer, minimum: 1, maximum: 100000 }
          starts: *count
          pieced_starts: { type: integer, minimum: 0 }
          finalists: *count
  extra_tasks: { type: array, items: { type: string }, uniqueItems: true }
  figures:
    type: object
    additionalProperties: *plain_figure
    properties:
      dpi: *dpi
      tsne:
        <<: *section
        properties: { dpi: *dpi, marker_size: *positive }
      confusion:
        <<: *section
        properties:
          dpi: *dpi
          colour_map: { enum: [Blues, Greens, Greys, Oranges, Purples, Reds] }
  library:
    <<: *section
    properties:
      codes: { type: array, items: { enum: [ready, geometric] }, uniqueItems: true, minItems: 1 }
      sets: { type: array, items: { enum: [psb_retrieval] }, uniqueItems: true }
      weights: { type: [string, "null"], minLength: 1 }
  report:
    <<: *section
    properties: { shapes_inside: { type: boolean } }
  compute:
    <<: *section
    properties:
      device: { enum: [auto, cpu, cuda] }
      precision: { enum: [auto, float32, bfloat16] }
      compile: { enum: [auto, always, never] }
      shards: { type: integer, minimum: 1, maximum: 4096 }
      training_threads: *count
      memory_mb: *count
      gpu_partition: { type: [string, "null"], minLength: 1 }
