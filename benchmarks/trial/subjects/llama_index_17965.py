from llama_index.core.node_parser import MarkdownNodeParser

parser = MarkdownNodeParser()
