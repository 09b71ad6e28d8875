# Data that needs no account, at a size that a laptop can train.
classes:
  dataset: modelnet10
segmentation:
  set: psb
  points_per_part: 256
correspondence:
  sets: [shrec07, keypointnet]
library:
  codes: [ready, geometric]
  sets: [psb_retrieval]
matching:
  sets: [scape, tosca, samba, topkids, pfarm, cuts, noise, psb_human, psb_fourleg]
  slow: [faust, smal, shrec07_humans, shrec07_fourleg, clouds, dissection]
  altered:
    base: scape
    cut_pairs: 20
    cloud_pairs: 20
    noise_pairs: 10
