# Shared by the other scripts. Set-up talks on standard error, so that standard output is the product's alone.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${VLIW5_BUILD:-$root/build}
venv=${VLIW5_VENV:-$root/build/venv}

# install_packages PURPOSE...
install_packages() {
  local purposes missing=() package sudo=()
  purposes=$(IFS='|' && echo "$*")
  for package in $(sed -nE "s/^($purposes) //p" "$root/scripts/packages.txt"); do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
} >&2

install_python() {
  cmp -s "$root/scripts/requirements.txt" "$venv/requirements.txt" && return 0
  echo "Installing the Python packages of scripts/requirements.txt into $venv"
  /usr/bin/python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet -r "$root/scripts/requirements.txt"
  cp "$root/scripts/requirements.txt" "$venv/"
} >&2

# configure [CMAKE_OPTION...]
configure() {
  local generator=()
  [[ -f $build/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S "$root" -B "$build" "${generator[@]}" --log-level=WARNING "$@"
} >&2

configure_tests() { configure -DVLIW5_TESTS=ON -DPython_EXECUTABLE="$venv/bin/python" "$@"; }

# compile [TARGET]
compile() { cmake --build "$build" --parallel "$(nproc)" --target "${1:-all}"; } >&2
