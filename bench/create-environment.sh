#!/bin/sh
# create-environment.sh FOLDER: the conda-forge environment that the benchmark examines. It needs micromamba.
# Keep FOLDER outside the repository.
set -eu
folder=${1:?usage: create-environment.sh FOLDER}

[ -d "$folder/conda-meta" ] ||
  micromamba create --quiet --yes --prefix "$(realpath -m "$folder")" --channel conda-forge \
    python=3.11 'pytorch=2.13.0=cpu_mkl*' numpy scipy
