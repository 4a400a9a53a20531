#!/usr/bin/env bash
# Runs a copy of ./bootstrap among mock package tools. The argument is the source tree.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cp "$1/bootstrap" "$1/environment.yml" "$folder"
cd "$folder"
mkdir bin

mock() {
  cat <(echo '#!/usr/bin/env bash') - >"bin/$1"
  chmod +x "bin/$1"
}
mock antlr4 <<'END'
echo "ANTLR Parser Generator  Version $GENERATOR"
END
mock dpkg-query <<'END'
if [[ $3 == *Version* ]]; then echo "$RUNTIME"; else printf 'installed %s\n' "${@:4}"; fi
END
mock micromamba <<'END'
[[ $1 != create ]] || mkdir build-conda
END

# Takes the versions of the generator and the runtime, and where the packages must come from.
expect() {
  local source=apt
  GENERATOR=$1 RUNTIME=$2 PATH=$folder/bin:$PATH ./bootstrap packages
  [[ ! -d build-conda ]] || source=conda
  rm -rf build-conda
  [[ $source == "$3" ]] || {
    echo "failed: generator $1 and runtime $2 took $source"
    exit 1
  }
}

expect 4.7.2 4.9+dfsg-3 apt
expect 4.13.2 1:4.13.1-2 apt
expect 4.9.2 4.10+dfsg-1 conda
expect 4.10.1 4.9+dfsg-3 conda
expect 4.11.1 4.13.2-1 conda
