#!/usr/bin/env bash
# Installs, moves the tree, and uses it in each documented way. Takes the source and build directories.
set -euxo pipefail
source_tree=$1
build_tree=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export CNCC_CACHE=$work/cache OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo

cmake --install "$build_tree" --prefix first >/dev/null
prefix=$work/moved
mv first "$prefix"
if grep -rIF -e "$source_tree/runtime" -e "$build_tree/" -e "$work/first" "$prefix"; then exit 1; fi
[[ -z $(find "$prefix" -type l) ]]
grep -q '^\.TH CNCC' "$prefix/share/man/man1/cncc.1"
documents=$prefix/share/doc/cncc

# The first block of this language in the manual's page on C++.
documented() { awk -v fence="\`\`\`$1" 'inside && /^```/ { exit } inside { print } $0 == fence { inside = 1 }' "$documents/docs/cpp.md"; }

# The compiler finds its runtime and the standard library.
printf kitten >a.txt
printf sitting >b.txt
[[ $("$prefix/bin/cncc" run sequence/edit.cnc --in a=a.txt --in b=b.txt) == 'distance = 3' ]]

mkdir sample
documented cmake >sample/CMakeLists.txt
documented cpp >sample/main.cpp
cp "$documents/examples/heat2d.cnc" sample
cmake -S sample -B sample/build -DCMAKE_PREFIX_PATH="$prefix"
cmake --build sample/build
[[ $(sample/build/heat) == "$(documented text)" ]]

# A processor that the project names is not overridden.
cmake -S sample -B named -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_FLAGS=-mcpu=native -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
if grep -F -- -march=native named/compile_commands.json; then exit 1; fi

# With a GPU or without, the same call gives the same result.
if command -v nvcc >/dev/null; then
  sed -i 's/heat2d.cnc)/heat2d.cnc GPU)/' sample/CMakeLists.txt
  cmake --build sample/build
  grep -q gpu_code sample/build/cnc/heat/heat2d.hpp
  [[ $(sample/build/heat) == "$(documented text)" ]]
fi

read -ra options < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs cnc)
[[ ${options[*]} == *--param=max-peel-branches* && ${options[*]} == *-fno-tree-slp-vectorize* ]]
"$prefix/bin/cncc" compile sample/heat2d.cnc -o generated
"$CXX" -Igenerated sample/main.cpp generated/heat2d.cpp -o by_hand "${options[@]}"
[[ $(./by_hand) == "$(documented text)" ]]

cp -r "$source_tree/tests/install/caller" .
cmake -S caller -B caller/build -DCMAKE_PREFIX_PATH="$prefix"
cmake --build caller/build
caller/build/caller --gtest_brief=1
"$MPIRUN" --oversubscribe --bind-to none -n 4 caller/build/caller --gtest_brief=1

# A change to a used graph rebuilds its user.
sed -i 's/y = scale \* x/y = scale * x + 1/' caller/scale.cnc
cmake --build caller/build
grep -qF 'y = scale * x + 1' caller/build/cnc/caller/weigh.cpp
