#!/usr/bin/env bash
# Runs the commands that the README and docs/ show, each page in a folder of its own, and compares what
# they print with what the page says. It lists those that it does not run, and fails on a kind that it
# does not know.
#
#   manual.sh BUILD_FOLDER CMAKE
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
build=$1 cmake=$2
mkdir bin
PATH=$work/bin:$(dirname "$OXBOW"):$PATH
lack_of_python=$(use_scripts) && use_scripts
new_york=${OXBOW_DATA:-/nonexistent}/road/USA-road-d.NY.gr.gz
chicago=${OXBOW_DATA:-/nonexistent}/transport/ChicagoSketch

# A text CSR and a batch folder, as a reader would have them from MOSP.
mkdir -p inputs/safe
oxbow generate graph road --vertices 100 --objectives 3 --out small.h5 --quiet
oxbow convert small.h5 inputs/roadNet-CA_ --to mosp --quiet
echo '0 99 1 2 3' >inputs/safe/insert.txt
: >inputs/safe/delete.txt

# The top folder of a built checkout, with the town standing in for the reader's own files.
furnish() {
    cp -r "$project"/{configs,slurm} .
    mkdir build
    ln -s "$build" build/default
    printf 'PATH=%q:%q:%s\n' "$work/bin" "$(dirname "$OXBOW")" "\$PATH" >build/activate
    cp configs/town.{edges,updates} .
    cp configs/town.yaml study.yaml
    cp town.edges votes.txt
    cp town.updates day.updates
    awk '!/^#/ { arcs = arcs "a " $1 " " $2 " " $4 "\n"; count++ } END { printf "p sp 5 %d\n%s", count, arcs }' \
        town.edges | gzip >roads.gr.gz
    cp -r "$work/inputs" .
    [[ ! -e $new_york ]] || ln -s "$new_york" .
    [[ ! -e ${chicago}_net.tntp ]] || ln -s "$chicago"_{net,node}.tntp .
}

why_not_run() {
    case $1 in
    ./bootstrap* | 'cmake --preset'* | 'cmake --build --preset'* | ctest*) echo "it builds or tests, as .ci/run does" ;;
    cpack*) echo "install.sh packs and unpacks the archive" ;;
    'pip wheel'* | auditwheel*) echo "wheel.sh builds one" ;;
    'pip install'* | curl* | wget*) echo "it needs the network" ;;
    conda* | *CONDA_PREFIX*) echo "it needs conda and the network" ;;
    spack* | *apptainer*) echo "it needs Spack or Apptainer, and the network" ;;
    '#!'*) echo "it only begins a script" ;;
    module*) echo "install.sh loads the module" ;;
    lfs*) echo "it needs Lustre" ;;
    *compute-sanitizer* | *cupy*) echo "it needs a GPU" ;;
    *tests/bench/* | CUDA_VISIBLE_DEVICES=*) echo "it is a benchmark" ;;
    *' sketch.'*) [[ -e ${chicago}_net.tntp ]] || echo "OXBOW_DATA does not hold Chicago's sketch network" ;;&
    oxbow-study* | oxbow-plot* | 'oxbow export data/'*) echo "${lack_of_python#skipped: }" ;;
    sbatch*) echo "it needs a cluster" ;;
    *USA-road-d.NY* | *' ny.'*) [[ -e $new_york ]] || echo "OXBOW_DATA does not hold New York's roads" ;;
    esac
}

# A synopsis, with brackets or words in capitals, may name only options that the help lists.
check_synopsis() {
    local words=() word help
    for word in $1; do
        [[ $word =~ ^[a-z][a-z-]*$ ]] || break
        words+=("$word")
    done
    help=$(command "${words[@]}" --help) || fail "$place: there is no command '${words[*]}'"
    for word in $(grep -oE -- '--[a-z-]+' <<<"$1" || true); do
        grep -qE -- "^  $word( |\$)" <<<"$help" || fail "$place: '${words[*]}' has no option $word"
    done
}

# In this shell, so that a page can change its folder and its PATH.
execute() {
    eval "$1" >"$work/printed.txt" 2>"$work/stderr.txt" </dev/null || fail "$place: $1: $(cat "$work/stderr.txt")"
}

try() {
    local reason script
    reason=$(why_not_run "$1")
    rm -f "$work/printed.txt"
    if [[ -n $reason ]]; then
        echo "not run, since $reason: $place: $1"
        for script in $(grep -oE '\b(tests|results)/[a-z_/]+\.(py|sh)' <<<"$1" || true); do
            [[ -x $project/$script ]] || fail "$place: there is no script $script"
        done
    elif [[ $1 =~ ^oxbow.*(\[| [A-Z]+([ .]|$)) ]]; then
        check_synopsis "$1"
        echo "options checked: $place: $1"
    elif [[ $1 == oxbow-study*' --graph '* ]]; then
        execute "$1 --local"
        echo "ran without Slurm: $place: $1"
    elif [[ $1 == slurm/submit* || ($1 == oxbow-study* && $1 != *--dry-run*) ]]; then
        execute "${1/ / --dry-run }"
        echo "dry run only, since it takes a cluster or minutes: $place: $1"
    elif [[ $1 =~ ^(oxbow|oxbow-plot|oxbow-study|mpirun|cmake|cc|mpicc|\.|cd|cp|export|mkdir)\  || $1 == build/closures ]]; then
        execute "$1"
        echo "ran: $place: $1"
    else
        fail "$place: add a rule to run this, or a reason not to: $1"
    fi
}

# follow PAGE
follow() (
    local line kind text place
    HOME=$(mktemp -d -p "$work")
    cd "$HOME"
    furnish
    while IFS=$'\t' read -r line kind text; do
        place=$1:$line
        if [[ $kind == command ]]; then
            try "$text"
        elif [[ -e $work/printed.txt ]]; then
            diff <(printf '%b\n' "$text") "$work/printed.txt" || fail "$place: the command prints otherwise"
            echo "output compared: $place"
        fi
    done < <(awk -f "$project/tests/cli/shown.awk" "$project/$1")
)

# The pages' commands find the program on the PATH, and the tools that it was built with.
unset -f oxbow
unset OXBOW_SITE
printf '#!/bin/sh\nexec "%s" "$@"\n' "$MPIEXEC" >bin/mpirun # MPICH's would look for its helper beside a link
chmod +x bin/mpirun
ln -s "$cmake" bin/cmake
export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 OXBOW_MPIRUN=$MPIEXEC
for page in "$project"/README.md "$project"/docs/*.md; do
    follow "${page#"$project"/}"
done | tee report.txt
for outcome in ran 'output compared' 'options checked' 'dry run only' 'not run'; do
    count=$(grep -c "^$outcome" report.txt) || fail "no command has the outcome '$outcome'"
    echo "$outcome: $count"
done
