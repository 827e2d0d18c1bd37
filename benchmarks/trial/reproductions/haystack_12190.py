"""A table above two tables side by side should give three tables."""

from haystack import Document
from haystack.components.preprocessors import CSVDocumentSplitter

table = "a,b,c\nd,e,f\n,,\ng,,h\ni,,j\n,,k\nl,,\n,,\nm,n,o\n"
side_by_side = "a,b,c\nd,e,f\n,,\ng,,h\n,,i\nj,,k\n"
for text in (table, side_by_side):
    try:
        CSVDocumentSplitter(row_split_threshold=1, column_split_threshold=1).run([Document(content=text)])
    except RecursionError as error:
        print(repr(text), error)
        break
else:
    raise SystemExit("no fault")
