usage:
  mandatory-flags:
    desc: Install the package beside Snakemake first, with `pip install git+ADDRESS` and this repository's address.
  software-stack-deployment:
    conda: true
    apptainer: false
  report: true
