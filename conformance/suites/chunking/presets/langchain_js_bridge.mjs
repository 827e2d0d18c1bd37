// Puts LangChain.js's recursive splitter on the kit's stdio protocol. Arguments: a tokenizer's name, and its file.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const PACKAGES = ['@langchain/textsplitters', '@langchain/core', '@huggingface/tokenizers'];
const [name, file] = process.argv.slice(2);
const require = createRequire(join(process.cwd(), 'index.js'));
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

// The splitter logs a warning for each long chunk, which must stay out of the protocol.
console.log = console.warn = () => {};

function version(each) {
  const manifest = require.resolve.paths(each).map((folder) => join(folder, each, 'package.json')).find(existsSync);
  if (!manifest) throw new Error(`${each} is not installed in this folder; run: npm install ${PACKAGES.join(' ')}`);
  return [each, readJson(manifest).version];
}

let Splitter, tokenizer;
const count = (text) => tokenizer.encode(text, { add_special_tokens: false }).ids.length;

const methods = {
  initialize() {
    const versions = { ...Object.fromEntries(PACKAGES.map(version)), node: process.versions.node };
    Splitter = require('@langchain/textsplitters').RecursiveCharacterTextSplitter;
    const { Tokenizer } = require('@huggingface/tokenizers');
    try {
      tokenizer = new Tokenizer(readJson(file), {});
    } catch (error) {
      throw new Error(`the tokenizer "${name}" cannot be loaded (${error}); give a Hugging Face name or a tokenizer.json`);
    }
    const capabilities = { size_unit: 'token', tokenizer: name };
    return { protocolVersion: 1, contracts: ['chunking'], capabilities, versions, optionalMethods: ['chunking.count_tokens'] };
  },
  reset: () => null,
  'chunking.split': ({ text, size, overlap }) =>
    new Splitter({ chunkSize: size, chunkOverlap: overlap, lengthFunction: count }).splitText(text),
  'chunking.count_tokens': ({ text }) => count(text),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  let reply;
  try {
    reply = { result: await methods[method](params) };
  } catch (error) {
    reply = { error: { code: -32000, message: error.message, data: { name: error.name } } };
  }
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...reply })}\n`);
}
