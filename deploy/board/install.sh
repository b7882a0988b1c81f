#!/usr/bin/env bash
# Installs or upgrades ringmill as a service on a PYNQ image. The image's environment is only read.
set -euo pipefail
umask 022
export PYTHONDONTWRITEBYTECODE=1 PIP_DISABLE_PIP_VERSION_CHECK=1
unset PYTHONPATH

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
image=/usr/local/share/pynq-venv
overlay='' wheel='' prefix=''

usage() {
    cat <<END
Usage: sudo $0 [OPTION]...

  --overlay DIR  what \`ringmill overlay build --board\` and Vivado wrote; later runs keep it
  --wheel FILE   install this wheel, such as another board's, and compile nothing
  --image DIR    the environment that holds pynq and numpy [$image]
  --prefix DIR   write under DIR, not /, and start nothing
END
}

fail() {
    echo "install.sh: $1" >&2
    exit "${2:-1}"
}

read_options() {
    while (($#)); do
        case $1 in
        -h | --help) usage && exit ;;
        --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
        --overlay | --wheel | --image | --prefix)
            [[ ${2:-} ]] || fail "$1 needs a path" 2
            printf -v "${1#--}" %s "$(realpath -ms -- "$2")"
            shift 2
            ;;
        *) fail "unknown option $1; see --help" 2 ;;
        esac
    done
}

# Prints a package's folder without importing it: importing pynq touches the board.
image_package() {
    "$image/bin/python3" -IB -c '
import importlib.util, sys
spec = importlib.util.find_spec(sys.argv[1])
print(spec.submodule_search_locations[0]) if spec else sys.exit(1)' "$1"
}

check_inputs() {
    [[ $prefix || $EUID == 0 ]] || fail "run this with sudo"
    [[ -x $image/bin/python3 ]] || fail "$image is not a PYNQ image's environment; see --image"
    "$image/bin/python3" -IB -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
        fail "this image's Python is older than 3.10; use PYNQ 3.0.1 or later"
    image_package numpy >/dev/null || fail "$image has no numpy"
    pynq=$(image_package pynq) || fail "$image has no pynq"
    [[ -z $wheel || -f $wheel ]] || fail "$wheel is not a file"
    if [[ $overlay ]]; then
        local bitstreams=("$overlay"/*.bit)
        [[ -f $overlay/manifest.json ]] || fail "$overlay holds no manifest.json"
        [[ -f ${bitstreams[0]} ]] || fail "$overlay holds no .bit file; run Vivado there first"
    fi
}

install_package() {
    local pip=("$release/bin/python" -m pip --quiet --no-cache-dir)
    "$image/bin/python3" -IB -m venv "$release"
    if [[ -z $wheel ]]; then
        echo "Compiling ringmill, which is slow on a board."
        # One compiler at a time: a PYNQ-Z2 has 512 MB.
        CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-1} \
            "${pip[@]}" wheel --no-deps --wheel-dir "$release" "$here/../.."
    else
        cp "$wheel" "$release"
    fi
    "${pip[@]}" install --no-deps "$release"/*.whl

    # pip does not see the image yet, so it neither settles for nor removes its old packages.
    "$release/bin/python" -I - >"$release/requirements.txt" <<'END'
import importlib.metadata, re
for requirement in importlib.metadata.requires("ringmill"):
    if not re.search(r"^numpy\b|\bextra ==", requirement):
        print(requirement)
END
    "${pip[@]}" install --only-binary :all: --no-warn-conflicts -r "$release/requirements.txt"

    # The image comes last on the path, and so supplies what is still missing: numpy and pynq.
    local packages=("$release"/lib/python3*/site-packages)
    "$image/bin/python3" -IB - >"${packages[0]}/pynq-image.pth" <<'END'
import site, sys
for folder in sys.path:
    if folder in site.getsitepackages():
        print(f"import site; site.addsitedir({folder!r})")
END
    "$release/bin/python" -IB -c 'import ringmill, ringmill_service.api.app; ringmill.digest(b"")'
}

install_overlay() {
    rm -rf "$home/overlay.new"
    mkdir "$home/overlay.new"
    # Vivado's project, in the folders below, is large and of no use here.
    find -L "$overlay" -maxdepth 1 -type f -exec cp -t "$home/overlay.new" {} +
    rm -rf "$home/overlay"
    mv "$home/overlay.new" "$home/overlay"
}

install_settings() {
    mkdir -p "$settings"
    [[ -e $settings/ringmill.env ]] || install -m 600 "$here/ringmill.env" "$settings"
    if [[ ! -s $settings/keys ]]; then
        install -m 600 /dev/null "$settings/keys"
        "$release/bin/python" -IB -c 'import secrets; print(secrets.token_hex(24))' >"$settings/keys"
    fi
}

install_unit() {
    local units=$prefix/etc/systemd/system
    mkdir -p "$units/ringmill.service.d" "$prefix/usr/local/bin"
    install -m 644 "$here/ringmill.service" "$units"
    {
        echo "# install.sh writes this anew each time. Put your own changes in another file."
        echo "[Service]"
        echo "ReadWritePaths=\"$pynq/pl_server\""
        echo "Environment=\"PATH=$image/bin:/usr/local/bin:/usr/bin:/bin\""
        [[ ! -d $home/overlay ]] || echo "Environment=RINGMILL_OVERLAY=/opt/ringmill/overlay"
    } >"$units/ringmill.service.d/image.conf"
    ln -sfn ../../../opt/ringmill/current/bin/ringmill "$prefix/usr/local/bin/ringmill"
}

read_options "$@"
check_inputs
home=$prefix/opt/ringmill
settings=$prefix/etc/ringmill
mkdir -p "$home"
exec {lock}<"$home"
flock --nonblock "$lock" || fail "another install.sh is running"

# Each run fills a new environment, so a run that fails leaves the installed one as it was.
release=$(mktemp -d "$home/release.XXXXXX")
trap 'rm -rf "$release"; echo "install.sh: failed, and the installed version is unchanged" >&2' EXIT
chmod 755 "$release"
install_package
install_settings
[[ -z $overlay ]] || install_overlay
install_unit
ln -sfn "${release##*/}" "$home/current"
trap - EXIT

[[ $prefix ]] || "$here/restart.sh"
find "$home" -maxdepth 1 -name 'release.*' ! -name "${release##*/}" -exec rm -rf {} +
echo "Installed. The API key is in $settings/keys, and the settings in $settings/ringmill.env."
