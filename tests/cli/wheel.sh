#!/usr/bin/env bash
# A wheel with its libraries inside: it takes none of MPI's or HDF5's from the machine, and works.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

is_thorough || skip "it builds Oxbow again, and needs the network; set OXBOW_THOROUGH=1"
python3 -m venv tools
tools/bin/pip install --quiet auditwheel patchelf
tools/bin/pip wheel --quiet --no-deps --config-settings=cmake.define.OXBOW_CUDA=OFF "$project"
PATH=$work/tools/bin:$PATH auditwheel repair oxbow-*.whl 2>repair.txt
python3 -m venv fresh
fresh/bin/pip install --quiet wheelhouse/*.whl networkx pytest scipy

libraries=$(ldd fresh/lib/*/site-packages/oxbow/{bin/oxbow,lib/liboxbow.so} | grep -E 'lib(mpi|hdf5)')
is_empty "$(grep -v 'oxbow\.libs/' <<<"$libraries" || true)"

# With nothing else on the PATH but env, so without mpirun.
ln -s "$(command -v env)" fresh/bin/env
alone=(env -u PYTHONPATH -u OXBOW_MPIRUN "PATH=$work/fresh/bin" PYTHONDONTWRITEBYTECODE=1)
printf 'graph: %s\nsssp: [1]\nsweep: {ranks: [1], repeats: 1}\n' "$project/configs/town.edges" >study.yaml
ends_with 0 "${alone[@]}" oxbow run "$project/configs/town.yaml" --out out.h5
contains "3,9,1 4,11,3" "$(table distances --objective 1)"
ends_with 0 "${alone[@]}" oxbow-plot out.h5 --out figures
ends_with 0 "${alone[@]}" oxbow-study study.yaml --local
ends_with 0 "${alone[@]}" python -m pytest -q -p no:cacheprovider "$project/tests/python"
ends_with 0 "${alone[@]}" python "$project/tests/python/as_backend.py"
finish
