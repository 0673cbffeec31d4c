"""Print the commonest English words of CC-CEDICT's definitions, for `duoyi train --words`."""

import re
import sys
from collections import Counter

from duoyi.senses.textfile import open_text

with open_text(sys.argv[1]) as dictionary:
    definitions = (re.sub(r"\[.*?\]", "", line.partition("/")[2]) for line in dictionary)
    counts = Counter(word for text in definitions for word in re.findall(r"\b[a-z]{3,}\b", text))
print(*(word for word, _ in counts.most_common(9000)), sep="\n")
