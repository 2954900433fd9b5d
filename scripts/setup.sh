# Sourced by the other scripts, from the repository's root.

# Installs those of the named Debian or Ubuntu packages that are missing.
need_packages() {
    local missing=() package as_root=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
}

# Installs Python packages into build-venv.
need_python() {
    need_packages python3 python3-venv
    [[ -x build-venv/bin/pip ]] || /usr/bin/python3 -m venv build-venv
    build-venv/bin/pip install --quiet --disable-pip-version-check "$@"
}

# build FOLDER [CMAKE OPTIONS]
build() {
    need_packages gcc libc6-dev make cmake
    cmake -S . -B "$@" >/dev/null
    cmake --build "$1" -j "$(nproc)" >/dev/null
}
