#!/usr/bin/env bash
# Build the starter model. docs/starter.md says what the data folder holds.
#   uv run --extra teacher scripts/build_starter.sh DATA [OUT] [more options of duoyi train]
set -euo pipefail
data=$1 out=${2:-senses/data/starter}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# News holds few questions and everyday statements. These splits' sentences, without their
# ratings, supply them.
for split in stsb_train lcqmc_dev; do
    cut -f 1,2 "$data/pairs/$split.tsv" | tr '\t' '\n' >"$work/$split.txt"
done
python "$(dirname "$0")/english_words.py" "$data/dictionaries/cc-cedict.txt.xz" >"$work/english"

duoyi train "$data/corpus" "$work"/*.txt --out "$out" \
    --per-file 300000 --max-words 68000 --words "$work/english" \
    --teacher sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 --lessons 300000 "${@:3}"
