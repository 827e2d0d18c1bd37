"""Five words at a size of three should give two texts."""

from chonkie import WordChunker

try:
    WordChunker("word", 3, return_type="texts").chunk("salt and pepper to taste")
except UnboundLocalError as error:
    print(error)
else:
    raise SystemExit("no fault")
