# Installs a wheel into a Python environment of its own, and leaves the task's Python and PATH as they are.
#   sh install.sh FOLDER WHEEL
# Exit code 42 asks for curl.
set -eu
cd "$1"

if command -v uv >/dev/null 2>&1; then
    uv=uv
elif python3 -m pip install --quiet --disable-pip-version-check --only-binary :all: --target tools uv; then
    uv=$1/tools/bin/uv
elif command -v curl >/dev/null 2>&1; then
    curl --fail --silent --show-error --location --output get-uv.sh https://astral.sh/uv/install.sh
    UV_UNMANAGED_INSTALL=$1/tools/bin sh get-uv.sh
    uv=$1/tools/bin/uv
else
    exit 42
fi

# uv fetches a Python only if the image has none that is new enough.
export UV_PYTHON_INSTALL_DIR="$1/python" UV_NO_CACHE=1
rm -rf venv
"$uv" venv --quiet --no-project --python '>=3.11' venv
"$uv" pip install --quiet --python venv/bin/python "$2"
venv/bin/python -I -m workbench --help >/dev/null
