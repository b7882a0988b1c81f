#!/usr/bin/env bash
# Runs the real installer on stand-ins for the PYNQ images: environments on this processor with each
# image's Python, pynq, numpy and old packages. Then that pynq drives the simulated overlay.
# Usage: board_images.sh WORK_FOLDER [IMAGE...]     Needs python3.10, python3.12 and Verilator.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
work=$(realpath -m "$1")
shift
(($#)) || set -- 3.0.1 3.1 4.0

jammy=(numpy==1.21.5 pydantic==1.9.1 pycparser==2.19 anyio==3.6.1 sniffio==1.2.0
    prometheus-client==0.14.1 typing_extensions==4.3.0 ipython==8.10.0 setuptools==59.6.0)

listing() {
    find "$1" -type f -printf '%p %s %T@\n' | sort
}

for name; do
    case $name in
    3.0.1) python=3.10 packages=(pynq==3.0.1 pynqmetadata==0.1.2 "${jammy[@]}") ;;
    3.1) python=3.10 packages=(pynq==3.1.2 pynqmetadata==0.1.9 "${jammy[@]}") ;;
    4.0) python=3.12 packages=(pynq==4.0.0 numpy==1.26.4 'setuptools<=80') ;;
    *) echo "The images are 3.0.1, 3.1 and 4.0." >&2 && exit 2 ;;
    esac
    image=$work/$name/image prefix=$work/$name/root
    "python$python" -m venv "$image"
    "$image/bin/pip" install --quiet --no-compile "${packages[@]}"
    before=$(listing "$image")

    built=("$work"/*/root/opt/ringmill/current/*-cp"${python/./}"-*.whl)
    [[ -f ${built[0]} ]] && source=(--wheel "${built[0]}") || source=()
    "$here/../../../deploy/board/install.sh" --image "$image" --prefix "$prefix" "${source[@]}"

    current=$prefix/opt/ringmill/current
    export PYTHONDONTWRITEBYTECODE=1 # as the unit's read-only file system would have it
    "$current/bin/python" -c '
import sys, numpy, pydantic, pynq
assert numpy.__file__.startswith(sys.argv[1]) and pynq.__file__.startswith(sys.argv[1])
print("pynq", pynq.__version__, "numpy", numpy.__version__, "pydantic", pydantic.VERSION)' "$image"
    command=("$current/bin/ringmill")
    # This version picks its clock driver by the host's processor, not the device's.
    [[ $name != 3.0.1 ]] || command=("$current/bin/python" -c '
import pynq.ps, ringmill_service.cli
pynq.ps.CPU_ARCH = "armv7l"
exit(ringmill_service.cli.main())')
    "$here/answer_once.sh" sim "${command[@]}"
    diff <(echo "$before") <(listing "$image")
    echo "PYNQ $name: installed, answered, and the image is unchanged"
done
