# What the notebooks need besides Go. `make setup` installs it in .jupyter/conda.
name: lrm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - jupyterlab >=4.6
  - nbconvert-core >=7.17
  - highs >=1.15
