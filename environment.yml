# Everything to build, test and use Oxbow on the CPU, without root. For GPUs, add CUDA and NCCL as
# docs/installing.md says.
name: oxbow
channels: [conda-forge, nodefaults]
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.25
  - make
  - openmpi>=5
  - hdf5>=2=mpi_openmpi*
  - ptscotch>=7
  - libarchive
  - zlib
  - expat
  - yaml
  - xxhash
  - cmocka
  # For oxbow-study and oxbow-plot
  - python>=3.10
  - pyyaml
  - h5py
  - numpy
  - matplotlib-base
  # For the Python package, the examples in docs/hdf5.md, and their tests
  - cffi
  - mpi4py
  - networkx>=3.4
  - pytest
  - scipy
  - pandas
