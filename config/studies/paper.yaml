# The paper's data at full width. Needs ShapeNet access and a GPU.
classes:
  dataset: shapenet
model:
  width: 64
training:
  epochs: 50
refined:
  epochs: 50
  batch_size: 64
orientation:
  steps: 20000
completion:
  steps: 20000
point_code:
  steps: 3000
classifier:
  balanced: false # the paper reports plain accuracy on classes of very uneven size
segmentation:
  set: shapenetpart
  grid_hidden: 256
  steps: 5000
correspondence:
  sets: [bhcp, keypointnet]
  hidden: 512
  steps: 20000
library:
  codes: [ready, geometric]
  sets: [psb_retrieval]
matching:
  sets: [
    scape, tosca, faust, smal, shrec07_humans, shrec07_fourleg, samba, topkids, pfarm,
    cuts, noise, clouds, psb_human, psb_fourleg,
  ]
  altered:
    base: scape
    cut_pairs: 20
    cloud_pairs: 20
    noise_pairs: 10
compute:
  shards: 64
  training_threads: 4
  memory_mb: 14000
