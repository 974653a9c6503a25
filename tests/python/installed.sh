#!/usr/bin/env bash
# Installs the package from the checkout, a git URL and a wheel, then runs Nengo's test suite.
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../setup.sh"

install_packages git python3-dev python3-venv
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT
cd "$temporary_directory"
python3 -m venv venv
PATH=$temporary_directory/venv/bin:$PATH
unset PYTHONPATH
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
# With one compiler, and paths relative to the sources, ccache compiles the library at most once.
export CXX=${CXX:-c++}
options=(--config-settings=build-dir=build-wheel --config-settings=cmake.define.NEFSIM_WERROR=ON)

# Nengo is not installed yet, so this shows that neither the command nor nefsim.load requires it.
check_and_uninstall() {
  nefsim run "$project_root/examples/channel.yaml" --time 0.1 --out command.npz >/dev/null
  python - "$project_root/examples/channel.yaml" <<'EOF'
import importlib.resources, sys
import nefsim, numpy
assert importlib.resources.files(nefsim).joinpath("py.typed").is_file()
numpy.testing.assert_equal(nefsim.load(sys.argv[1], time=0.1), dict(numpy.load("command.npz")))
EOF
  pip uninstall --yes nefsim
}

echo "== pip install, from the checkout"
CCACHE_BASEDIR=$project_root pip install "${options[@]}" "$project_root"
check_and_uninstall

echo "== pip install, from a git URL"
TMPDIR=$temporary_directory CCACHE_BASEDIR=$temporary_directory \
  pip install "${options[@]}" "git+file://$project_root"
check_and_uninstall

echo "== pip install, from a wheel"
CCACHE_BASEDIR=$project_root pip wheel "${options[@]}" --no-deps "$project_root"
rm -r "$project_root/build-wheel"
pip install nefsim-*.whl
check_and_uninstall

echo "== Nengo's test suite"
# Its test of entry points needs pkg_resources.
pip install nefsim-*.whl "setuptools<81" --requirement "$project_root/tests/python/requirements.txt"
# Test seeds derive from test paths, which are relative to the package if it is outside --rootdir.
mkdir suite
cd suite
python -m pytest -c "$project_root/tests/python/nengo_suite.ini" --rootdir . --pyargs nengo
