#!/bin/sh
# usage: embed.sh LIST_NAME FILE...
# Prints C source that holds the files, as a list of BundledFile (bundle.h).
set -eu
list=$1
shift
echo '#include "base/bundle.h"'
index=0
for file; do
    echo "static const unsigned char file${index}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
    index=$((index + 1))
done
echo "const BundledFile ${list}[] = {"
index=0
for file; do
    echo "{\"${file##*/}\", file$index, sizeof file$index - 1},"
    index=$((index + 1))
done
echo '{0}};'
