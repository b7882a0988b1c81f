#!/usr/bin/env bash
# Cross-compiles ringmill for armv7l and has it answer under qemu-user, as a Cortex-A9, on Debian's
# armhf Python and numpy. Nothing is installed on this machine.
# Usage: armhf_service.sh WORK_FOLDER
# Needs Debian 12 with cmake, ninja-build, g++-arm-linux-gnueabihf, qemu-user and Python 3.11.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
work=$(realpath -m "$1")
root=$work/root packages=$work/packages

mkdir -p "$work"/apt/{lists/partial,archives/partial} "$root"
touch "$work/apt/status"
echo 'deb http://deb.debian.org/debian bookworm main' >"$work/apt/sources.list"
apt=(apt-get -qq -o APT::Architecture=armhf -o APT::Architectures=armhf
    -o "Dir::State=$work/apt" -o "Dir::State::status=$work/apt/status" -o "Dir::Cache=$work/apt"
    -o "Dir::Etc::SourceList=$work/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null)
"${apt[@]}" update
"${apt[@]}" install --download-only --no-install-recommends python3-numpy libpython3-dev libstdc++6
for archive in "$work"/apt/archives/*.deb; do dpkg-deb --extract "$archive" "$root"; done

python3.11 -m venv "$work/tools"
"$work/tools/bin/pip" install --quiet build scikit-build-core pybind11
cat >"$work/armhf.cmake" <<END
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR armv7l)
set(CMAKE_CXX_COMPILER arm-linux-gnueabihf-g++)
set(CMAKE_CXX_FLAGS_INIT "-idirafter $root/usr/include")
END
CMAKE_BUILD_PARALLEL_LEVEL=1 _PYTHON_HOST_PLATFORM=linux-armv7l \
    "$work/tools/bin/python" -m build --wheel --no-isolation --outdir "$work/wheel" "$here/../../.." \
    -C "build-dir=$work/build" -C "cmake.define.CMAKE_TOOLCHAIN_FILE=$work/armhf.cmake" \
    -C "cmake.define.Python_INCLUDE_DIR=$root/usr/include/python3.11" >"$work/build.log"

"$work/tools/bin/python" -B - "$here" "$work/wheel" <<'END'
import pathlib, sys
sys.path.insert(0, sys.argv[1])
import board_wheels
board_wheels.download(board_wheels.requirements()[0], "3.11", "armv7l", 36, pathlib.Path(sys.argv[2]))
END
rm -rf "$packages"
for wheel in "$work"/wheel/*.whl; do python3.11 -m zipfile --extract "$wheel" "$packages"; done
# pybind11 names the modules for this machine's Python.
for module in "$packages"/ringmill/*.so; do mv "$module" "${module%.cpython-*}.so"; done
python3.11 -m compileall -qq "$packages" "$root/usr/lib/python3"{,.11} || true # emulation is slow

libraries=$root/usr/lib/arm-linux-gnueabihf
python=(qemu-arm -cpu cortex-a9 -L "$root" -E "PYTHONHOME=$root/usr" -E "PYTHONPATH=$packages"
    -E "LD_LIBRARY_PATH=$libraries/blas:$libraries/lapack" "$root/usr/bin/python3.11")
"${python[@]}" -c 'import platform, numpy; print(platform.machine(), "numpy", numpy.__version__)'
"$here/answer_once.sh" cpu "${python[@]}" -c 'from ringmill_service.cli import main; exit(main())'
echo "armv7l: answered"
