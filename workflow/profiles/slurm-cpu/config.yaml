# A Slurm cluster with no GPUs: ../slurm, with training on the CPU. Name an account or partition there.
__use_yte__: true
__definitions__:
  - from yte import process_yaml
  - from shapecode.support.bundle import ROOT
  - from shapecode.runner.slurm import without_gpus
  - slurm = process_yaml((ROOT / "workflow/profiles/slurm/config.yaml").read_text(), require_use_yte=True)
?for key, value in without_gpus(slurm, threads=16, minutes=1440).items():
  ?key: ?value
