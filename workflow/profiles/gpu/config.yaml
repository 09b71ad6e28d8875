# One machine with GPUs. For more than one job at a time, add --resources gpu=N, where N is the
# number of GPUs times the setting compute.jobs_per_gpu.
cores: all
keep-going: true
resources:
  gpu: 1
set-resources:
  train: { gpu: 1, device: cuda, mem_mb: 14000 }
  train_added: { gpu: 1, device: cuda }
  encode: { gpu: 1, device: cuda }
  encode_annotated: { gpu: 1, device: cuda }
  reconstruct: { gpu: 1, device: cuda }
set-threads:
  train: 2
