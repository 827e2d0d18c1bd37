// Puts A3S Code's Node binding on the kit's stdio protocol. Its argument is the lexical engine.
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const [lexicalEngine] = process.argv.slice(2);
const require = createRequire(join(process.cwd(), 'index.js'));
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const unavailable = (message) => Object.assign(new Error(message), { unavailable: true });
const scratch = mkdtempSync(join(tmpdir(), 'a3s-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

let a3s, agent, embedCalls = 0;
const embeds = new Map();
const handles = new Map();
// What ends this case's sessions, agents and folders, the newest first.
const cleanups = [];

function platformPackage() {
  const libc = process.report.getReport().header.glibcVersionRuntime ? '-gnu' : '-musl';
  return `@a3s-lab/code-${process.platform}-${process.arch}${{ linux: libc, win32: '-msvc' }[process.platform] ?? ''}`;
}

function installed() {
  const names = ['@a3s-lab/code', platformPackage()];
  for (const name of names) {
    // A package's `exports` may hide its manifest from `require`.
    for (const folder of require.resolve.paths(name)) {
      const manifest = join(folder, name, 'package.json');
      if (existsSync(manifest)) return { name, version: require(manifest).version };
    }
  }
  throw new Error(`neither ${names.join(' nor ')} is installed in this folder; run: npm install ${names[0]}`);
}

// No prompt is sent, so the engine has no reason to connect. This port is its chat route, and its proxy for any other.
async function isolate() {
  const server = createServer(() => {
    console.error('the engine called a model or another server, though it was given no prompt');
    process.exit(1);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  for (const [name, value] of Object.entries({ http_proxy: origin, https_proxy: origin, all_proxy: origin, no_proxy: '127.0.0.1' })) {
    process.env[name] = process.env[name.toUpperCase()] = value;
  }
  // The user's A3S settings and global git excludes must not decide a result.
  for (const name of ['HOME', 'USERPROFILE', 'XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'XDG_DATA_HOME']) process.env[name] = scratch;
  return origin;
}

function quoted(text) {
  return `"${text.replace(/[\\"\n\r\t]/g, (character) => JSON.stringify(character).slice(1, -1))}"`;
}

function createAgent({ provider, model, api_key, base_url }) {
  return a3s.Agent.create(`default_model = ${quoted(`${provider}/${model}`)}
providers ${quoted(provider)} {
  api_key = ${quoted(api_key)}
  base_url = ${quoted(base_url)}
  models ${quoted(model)} { name = "Conformance route" }
}
`);
}

function newFolder() {
  const folder = mkdtempSync(join(scratch, 'workspace-'));
  cleanups.unshift(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

async function openIndex(root, embedding, embed, reranker, chunker) {
  const provider = new a3s.CallbackEmbeddingProvider(embedding, embed);
  const workspaceRetrieval = new a3s.WorkspaceRetrievalOptions(provider, reranker, chunker);
  workspaceRetrieval.lexicalEngine = lexicalEngine;
  const session = await agent.sessionAsync(root, { workspaceRetrieval });
  // The binding finds these by id, so they must not be collected while the session lives.
  const parts = [provider, reranker, chunker, workspaceRetrieval];
  cleanups.unshift(() => session.closeAsync().finally(() => (parts.length = 0)));
  return session;
}

function chunkerFor({ strategy, target_bytes, overlap_bytes = 0, separators }) {
  if (strategy === undefined) return null;
  if (strategy === 'lines') return new a3s.LineWorkspaceChunkingStrategy();
  if (strategy === 'fixed') return new a3s.FixedWindowWorkspaceChunkingStrategy(target_bytes, overlap_bytes);
  if (strategy === 'recursive') return new a3s.RecursiveWorkspaceChunkingStrategy(target_bytes, overlap_bytes, separators);
  throw new RangeError(`chunking.strategy is "${strategy}"; use lines, fixed or recursive`);
}

function rerankerFor({ requested_mode = 'rrf_only' }) {
  if (requested_mode === 'rrf_only') return null;
  if (requested_mode === 'deterministic') return new a3s.DeterministicWorkspaceReranker();
  throw new RangeError(`rerank.requested_mode is "${requested_mode}"; use rrf_only or deterministic`);
}

function askForVectors(handle, inputs) {
  const id = `embed-${++embedCalls}`;
  send({ id, method: 'embed', params: { handle, request: { inputs } } });
  return new Promise((resolve) => embeds.set(id, resolve));
}

function snakeCase(value) {
  if (Array.isArray(value)) return value.map(snakeCase);
  if (value === null || typeof value !== 'object') return value;
  const renamed = (key) => key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [renamed(key), snakeCase(each)]));
}

const withoutNulls = (fields) => Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== null));

const methods = {
  async initialize() {
    const { name, version } = installed();
    const origin = await isolate();
    a3s = require(name);
    agent = await createAgent({ provider: 'openai', model: 'unused', api_key: 'unused-key', base_url: `${origin}/v1` });
    const versions = { [name]: version, node: process.versions.node };
    return { protocolVersion: 1, contracts: ['chunking', 'retrieval', 'pool'], versions };
  },
  async reset() {
    for (const cleanup of cleanups.splice(0)) await cleanup();
    handles.clear();
  },

  // The binding has no split call, so this indexes one file and sees what is embedded.
  async 'chunking.split'({ text, size, overlap, strategy, separators }) {
    const chunker = chunkerFor(withoutNulls({ strategy, target_bytes: size, overlap_bytes: overlap, separators }));
    const [root, chunks] = [newFolder(), []];
    writeFileSync(join(root, 'text.txt'), text);
    const embed = async ({ inputs }) => {
      for (const input of inputs) chunks.push(input.text);
      return { vectors: inputs.map(({ id }) => ({ id, values: [1] })) };
    };
    const session = await openIndex(root, { provider: 'kit', model: 'none', dimension: 1 }, embed, null, chunker);
    let status;
    while ((status = session.workspaceRetrievalStatus()).phase === 'building') await sleep(2);
    await session.closeAsync();
    if (!status.eligibleFiles) throw unavailable('A3S does not index a file of this size, so its chunks cannot be seen');
    if (status.failedFiles) throw new RangeError('A3S could not chunk the file');
    return chunks;
  },

  async 'retrieval.open'({ handle, root, options: { embedding, chunking, rerank } }) {
    const embed = async ({ inputs }) => {
      const { vectors, kind, retry_after_ms } = await askForVectors(handle, inputs);
      return withoutNulls(kind ? { kind, retryAfterMs: retry_after_ms } : { vectors });
    };
    const parts = [rerankerFor(withoutNulls(rerank)), chunkerFor(withoutNulls(chunking))];
    handles.set(handle, await openIndex(root, withoutNulls(embedding), embed, ...parts));
  },
  'retrieval.status': ({ handle }) => snakeCase(handles.get(handle).workspaceRetrievalStatus()),
  async 'retrieval.search'({ handle, request }) {
    const { mode = 'hybrid', ...fields } = withoutNulls(request);
    if (!['hybrid', 'semantic'].includes(mode)) throw new RangeError(`mode is "${mode}"; use hybrid or semantic`);
    return snakeCase(await handles.get(handle)[`${mode}Search`](fields));
  },
  'retrieval.close': ({ handle }) => handles.get(handle).closeAsync(),

  async 'pool.open'({ handle, route }) {
    // Dropping what the config cannot say would blame the engine for the digest of another route.
    if (route.account_id != null) throw unavailable("A3S's config has no key for a route's account");
    if (route.provider.includes('/')) throw unavailable("A3S's config cannot name a provider that holds a slash");
    const [root, own] = [newFolder(), await createAgent(route)];
    cleanups.unshift(() => own.close());
    const session = await own.sessionAsync(root, { model: `${route.provider}/${route.model}` });
    cleanups.unshift(() => session.closeAsync());
    // This is how A3S refuses a route: the session opens, and has no pool.
    if ((await session.modelGenerationPoolHealth()) === null) throw new RangeError('A3S made no pool for this route');
    handles.set(handle, session);
  },
  'pool.health': ({ handle }) => handles.get(handle).modelGenerationPoolHealth(),
};

async function receive({ id, method, params, result }) {
  if (method === undefined) {
    embeds.get(id)(result ?? { kind: 'other' });
    return embeds.delete(id);
  }
  if (!Object.hasOwn(methods, method)) return send({ id, error: { code: -32601, message: `no method ${method}` } });
  try {
    send({ id, result: (await methods[method](params)) ?? null });
  } catch ({ message, name, unavailable }) {
    send({ id, error: { code: -32000, message, data: { name, unavailable } } });
  }
}

for await (const line of createInterface({ input: process.stdin })) receive(JSON.parse(line));
process.exit(0);
