#!/usr/bin/env bash
# An installed tree and CPack's archive work after they are moved, with their man page and completion.
#
#   install.sh BUILD_FOLDER CMAKE
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
build=$1 cmake=$2

# listing FOLDER ARGUMENT_OF_FIND...: each file and link, and whether its owner may run it.
listing() {
    (cd "$1" && find "${@:2}" -name __pycache__ -prune -o ! -type d -printf '%p %y %.4M %l\n' | sort)
}

"$cmake" --install "$build" --prefix first >/dev/null
prefix="$work/moved prefix"
mv first "$prefix"
folders=(README.md configs docs results slurm src/python/oxbow{,-study,-plot})
but_study_folders=(-type d -path 'configs/*' -exec test -e '{}.yaml' ';' -prune -o)
same "$(listing "$project" "${folders[@]}" "${but_study_folders[@]}")" "$(listing "$prefix/share/oxbow" "${folders[@]}")"

# Nothing leads back to where the tree came from. Libraries that bootstrap got may lie in .deps/.
is_empty "$(find "$prefix" -type l \( -lname '/*' -o -xtype l \))"
is_empty "$(grep -rIlF -e "$project/" -e "$build" -e "$work/first" "$prefix" || true)"
is_empty "$(ldd "$prefix/bin/oxbow" | grep -F -e "$build" -e 'not found' || true)"

# The library has a soname, exports its public functions and nothing else, and serves C++ too.
library=$(find "$prefix" -name liboxbow.so)
contains "liboxbow.so.0." "$(readelf -d "$library" | grep SONAME)"
same "$(cat "$prefix"/include/oxbow*.h | sed 's,//.*,,' | grep -oE '\<oxbow_[a-z_]+\(' | tr -d '(' | sort -u)" \
    "$(nm -D --defined-only "$library" | awk '{ print $3 }' | sort)"
ends_with 0 "${CXX:-c++}" -fsyntax-only -Wall -Werror -x c++ "$prefix/include/oxbow.h"

# The manual's example builds against the moved prefix, and the program takes up its checkpoint.
ends_with 0 "$cmake" -S "$prefix/share/oxbow/docs/example" -B example "-DCMAKE_PREFIX_PATH=$prefix"
ends_with 0 "$cmake" --build example
contains "without 3-4: cut off" "$(example/closures)"
echo "+ 1 4 0.5" >short-cut.updates
OXBOW=$prefix/bin/oxbow run 2 --checkpoint town-state.h5 --resume --undirected --sssp 1 --updates short-cut.updates
same "1,0, 2,1,1 3,2.5,2 4,0.5,1" "$(table distances)"

# For Makefiles, CPack would first rebuild the program that other tests are running.
"$(dirname "$cmake")/cpack" --config "$build/CPackConfig.cmake" -B packed -D CPACK_CMAKE_GENERATOR=Ninja >/dev/null
mkdir unpacked
tar -xf packed/oxbow-*.tar.gz -C unpacked --strip-components 1
same "$(listing "$prefix" .)" "$(listing unpacked .)"

for OXBOW in "$work/unpacked/bin/oxbow" "$prefix/bin/oxbow"; do
    run 2 "$prefix/share/oxbow/configs/town.yaml"
    contains "3,9,1 4,11,3" "$(table distances --objective 1)"
done
contains "--ntasks=8" "$(env -u OXBOW_SITE "$prefix/share/oxbow/slurm/submit" --dry-run 8 script)"

# The modulefile finds the prefix, also from a link in a site's own folder.
if [[ -e /usr/share/modules/init/bash ]]; then
    mkdir -p site/oxbow
    ln -s "$prefix/share/modulefiles/oxbow/"* site/oxbow
    for folder in "$prefix/share/modulefiles" "$work/site"; do
        # shellcheck disable=SC2016 # that shell expands it
        same "$prefix/bin/oxbow $prefix/share/oxbow/src/python $prefix/share/man:/usr/share/man /usr/bin:/bin" \
            "$(env -i PATH=/usr/bin:/bin MANPATH=/usr/share/man bash -c '. /usr/share/modules/init/bash; module use "$0"
               module load oxbow && echo "$(command -v oxbow) $PYTHONPATH $MANPATH $(module unload oxbow && echo "$PATH")"' "$folder")"
    done
else
    echo "skipped: the modulefile, since Debian's environment-modules is not installed"
fi
same "$(oxbow --version | cut -d ' ' -f 2)" "$(sed -n 's/^version: //p' "$prefix/share/oxbow/CITATION.cff")"

# completions WORD...: what bash would offer for the last word.
completions() {
    local COMP_WORDS=("$prefix/bin/$1" "${@:2}") COMP_CWORD=$(($# - 1)) COMPREPLY
    # shellcheck source=src/cli/package/completion.sh
    source "$prefix/share/bash-completion/completions/$1"
    "$(complete -p "$1" | sed 's/.*-F \([^ ]*\).*/\1/')"
    echo "${COMPREPLY[*]}"
}

same "run export path similar convert generate info doctor" "$(completions oxbow '')"
same "graph updates" "$(completions oxbow generate '')"
same "road rgg rmat" "$(completions oxbow generate graph --seed 3 r)"
same "--checkpoint --checkpoint-interval --checkpoint-every" "$(completions oxbow run --verify --check)"
same "cuda cpu" "$(completions oxbow run --backend c)"
same "auto cuda cpu" "$(completions oxbow run --backend =)"
same "betweenness batches" "$(completions oxbow export --source 1 out.h5 b)"
is_empty "$(completions oxbow run --graph '')"

# Both are made by reading the help, so a change to its layout must not lose a command or an option.
page=$(sed 's/\\-/-/g' "$prefix/share/man/man1/oxbow.1")
for command in run export path similar convert 'generate graph' 'generate updates' info doctor; do
    read -ra words <<<"$command"
    options=$(oxbow "${words[@]}" --help | awk '/^Examples/ { is_over = 1 } !is_over && $1 ~ /^--/ { printf "%s ", $1 }')
    same "$options--help" "$(completions oxbow "${words[@]}" --)"
    same "$options" "$(sed -n "/^.SS $command\$/,/^.EX/s/^\\\\fB\\(--[a-z-]*\\).*/\\1/p" <<<"$page" | tr '\n' ' ')"
done
if command -v groff >/dev/null; then
    is_empty "$(groff -man -Tutf8 -ww -z "$prefix/share/man/man1/oxbow.1" 2>&1)"
else
    echo "skipped: formatting the man page, since there is no groff"
fi

# The GPU architectures, with stand-ins for the toolkit and the driver.
mkdir -p toolkit probe
cat >probe/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(Probe NONE)
set(OXBOW_CUDA ON)
set(OXBOW_GPUS native CACHE STRING "")
set(CMAKE_CUDA_COMPILER $work/toolkit/nvcc)
set(NCCL_INCLUDE_DIR found)
set(NCCL_LIBRARY found)
macro(enable_language)
endmacro()
include("$project/kernels/cuda/find.cmake")
END
printf '#!/bin/sh\necho "%s"\n' "release \${RELEASE:-13.0}," >toolkit/nvcc
printf '#!/bin/sh\necho "%s"\n' "\${CARD:?}" >toolkit/nvidia-smi
chmod +x toolkit/*
unset CUDAARCHS

# architectures OPTION...
architectures() {
    PATH=$work/toolkit:$PATH "$cmake" -S probe -B probe/build "$@" | sed -n 's/.* for architectures //p'
}

same "75-real 80-real 90-real 100" "$(architectures)"
same "75-real 80-real 90" "$(RELEASE=12.4 architectures)"
same 86 "$(CARD=8.6 architectures)"
same "80 90" "$(CARD=8.6 CUDAARCHS='80;90' architectures)"
same "80 90" "$(architectures)"
same 89 "$(CUDAARCHS=80 architectures -DOXBOW_GPUS=89)"
same 90 "$(CUDAARCHS=80 architectures -DCMAKE_CUDA_ARCHITECTURES=90)"

# A library for another MPI is told by what it needs.
mkdir matching
for name in libmpi.so.40 libmpich.so.12 libmpi.so.12; do
    "${CC:-cc}" -shared -x c /dev/null -o matching/$name -Wl,-soname,$name
    "${CC:-cc}" -shared -Wl,--no-as-needed matching/$name -o matching/for-$name
done
cat >matching.cmake <<END
set(CMAKE_OBJDUMP objdump)
set(MPI_C_COMPILER mpicc)
set(MPI_C_LIBRARIES matching/libmpi.so.12)
include("$project/mpi/matching.cmake")
foreach(name libmpi.so.40 libmpich.so.12 libmpi.so.12)
  oxbow_mpi_mismatch(mismatch matching/for-\${name})
  message("[\${mismatch}]")
endforeach()
END
same "[matching/for-libmpi.so.40 was built for another MPI: it needs libmpi.so.40, and mpicc links libmpi.so.12] [] []" \
    "$("$cmake" -P matching.cmake 2>&1 | paste -sd ' ')"

use_scripts
same "$prefix/bin/oxbow-study" "$(command -v oxbow-study)"
same --local "$(completions oxbow-study --loc)"
same "strong weak" "$(completions oxbow-plot --scaling '')"
mkdir queue && ln -s /bin/false queue/sbatch # a dry run only looks for it
cat >study.yaml <<END
graph: $prefix/share/oxbow/configs/town.edges
updates: [$prefix/share/oxbow/configs/town.updates]
sssp: [1]
backend: cpu
sweep: {ranks: [1, 2], repeats: 1, warm-up: false}
END
ends_with 0 env -u OXBOW_SITE OXBOW_MPIRUN="$MPIEXEC" oxbow-study study.yaml --local --no-figures
contains "2 runs of strong scaling; all have the same results" "$(cat stdout.txt)"
ends_with 1 env OXBOW_SITE=absent.sh PATH="$work/queue:$PATH" oxbow-study study.yaml --dry-run
contains "there is no absent.sh, which OXBOW_SITE names" "$(cat stderr.txt)"
contains "$prefix/share/oxbow/slurm/study.sbatch" "$(rm -r study && env -u OXBOW_SITE PATH="$work/queue:$PATH" oxbow-study study.yaml --dry-run)"
ends_with 0 oxbow-plot out.h5 --out figures
contains batches.png "$(ls figures)"
finish
