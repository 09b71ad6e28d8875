# A Slurm cluster. Each job that needs a GPU asks for one, in the partition that the setting
# compute.gpu_partition names. ../slurm-cpu is worked out from this file.
__use_yte__: true
__definitions__:
  - from shapecode.runner.slurm import default_account
executor: slurm
jobs: 100
local-cores: 2
latency-wait: 60
keep-going: true
# A job that is killed, preempted or out of time is submitted again. Training then resumes.
retries: 5
slurm-no-requeue: true # or Slurm and Snakemake might both restart it
rerun-incomplete: true
default-resources:
  mem_mb: attempt * 2000
  runtime: attempt * 60
  slurm_account: ?repr(default_account()) # or NAME
  # slurm_partition: NAME
# For the paper study; docs/cluster.md has the measurements. Times are in minutes.
set-resources:
  train: { gpu: 1, device: cuda, mem_mb: 12000 + attempt * 2000, runtime: 240 }
  train_added: { gpu: 1, device: cuda, mem_mb: attempt * 6000, runtime: attempt * 60 }
  encode: { gpu: 1, device: cuda, mem_mb: attempt * 4000, runtime: attempt * 30 }
  encode_annotated: { gpu: 1, device: cuda, mem_mb: attempt * 4000, runtime: attempt * 30 }
  reconstruct: { gpu: 1, device: cuda, mem_mb: attempt * 4000, runtime: attempt * 30 }
  reconstruct_baselines: { mem_mb: attempt * 8000, runtime: attempt * 60 }
  rasterise: { mem_mb: attempt * 3000, runtime: attempt * 60 }
  rasterise_added: { mem_mb: attempt * 3000, runtime: attempt * 120 }
  complete: { mem_mb: attempt * 3000, runtime: attempt * 30 }
  encode_shard: { mem_mb: attempt * 3000, runtime: attempt * 120 }
  score_classes: { mem_mb: attempt * 4000, runtime: attempt * 30 }
  classify: { mem_mb: attempt * 4000, runtime: attempt * 60 }
  ensemble: { mem_mb: attempt * 5000, runtime: attempt * 60 }
  transfer: { mem_mb: attempt * 4000, runtime: attempt * 60 }
  retrieve: { mem_mb: attempt * 4000, runtime: attempt * 60 }
  orient: { mem_mb: attempt * 2000, runtime: attempt * 60 }
  annotate: { mem_mb: attempt * 8000, runtime: attempt * 180 }
  segment: { mem_mb: attempt * 6000, runtime: attempt * 960 }
  learn_parts: { mem_mb: attempt * 4000, runtime: attempt * 120 }
  register: { mem_mb: attempt * 3000, runtime: attempt * 120 }
  correspond: { mem_mb: attempt * 8000, runtime: attempt * 480 }
  match: { mem_mb: attempt * 2000, runtime: attempt * 90 }
set-threads:
  train: 4
