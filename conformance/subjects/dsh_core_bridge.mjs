// Puts a dsh-learning-bundle core on the kit's stdio protocol. Its calls may be synchronous or not.
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

const EXPORTS = ['createLearningStore', 'recallLearning', 'buildLearningMessage', 'reconstructLearningDelivery'];

// Whatever the core prints must stay out of the protocol.
const send = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

const stores = new Map();
let core;

const methods = {
  async initialize() {
    const module = await import(pathToFileURL(process.argv[2]).href).catch((error) => {
      throw new Error(`the core cannot be loaded: ${error}`);
    });
    core = { ...module.default, ...module }; // a CommonJS module's exports are under `default`
    const missing = EXPORTS.filter((name) => typeof core[name] !== 'function');
    if (missing.length) throw new Error(`the core does not export ${missing.join(', ')}`);
    return { protocolVersion: 1, contracts: ['learning'], versions: { node: process.versions.node } };
  },
  reset: () => stores.clear(),
  'learning.open': async ({ handle, filePath }) => void stores.set(handle, await core.createLearningStore({ filePath })),
  'learning.record': ({ handle, item }) => stores.get(handle).record(item),
  'learning.adopt': ({ handle, id }) => stores.get(handle).adopt(id),
  'learning.get': ({ handle, id }) => stores.get(handle).get(id),
  'learning.list': ({ handle }) => stores.get(handle).list(),
  'learning.recall': (params) => core.recallLearning(params),
  'learning.buildMessage': (params) => core.buildLearningMessage(params),
  'learning.reconstruct': ({ events }) => core.reconstructLearningDelivery(events),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  let reply;
  try {
    reply = JSON.stringify({ jsonrpc: '2.0', id, result: (await methods[method](params)) ?? null });
  } catch (error) {
    const failure = { code: -32000, message: String(error?.message ?? error), data: { name: error?.name } };
    reply = JSON.stringify({ jsonrpc: '2.0', id, error: failure });
  }
  send(`${reply}\n`);
}
