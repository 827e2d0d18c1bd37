// Usage: node adapter.mjs [recursive|fixed|lines]
import { createHash } from "node:crypto";
import { chunkers, split } from "./chunkers.mjs";
import * as learning from "./learning-core.mjs";
import { Pool } from "./pool.mjs";
import { Session } from "./retrieval.mjs";
import { ask, serve } from "./rpc.mjs";

const strategy = process.argv[2] ?? "recursive";
if (!Object.hasOwn(chunkers, strategy)) {
  console.error(`no chunker "${strategy}"; use recursive, fixed or lines`);
  process.exit(2);
}

// By UTF-8 bytes. `<` compares UTF-16 units, and `localeCompare` follows a language.
const byPath = (a, b) => Buffer.compare(Buffer.from(a.path), Buffer.from(b.path));

function digest(files) {
  const hash = createHash("sha256");
  for (const { path, base64 } of files.toSorted(byPath)) {
    hash.update(path).update("\0").update(base64, "base64").update("\0");
  }
  return hash.digest("hex");
}

const opened = new Map();

await serve({
  initialize: () => ({
    protocolVersion: 1,
    contracts: ["chunking", "digest", "retrieval", "pool", "learning"],
    capabilities: { ranges: `a3s-${strategy}` },
    versions: { node: process.versions.node },
  }),
  reset() {
    for (const thing of opened.values()) thing.close?.();
    opened.clear();
  },

  "chunking.split": ({ text, size, overlap }) => split(Buffer.from(text), { strategy, size, overlap }),
  "digest.digest": ({ files }) => digest(files),

  "retrieval.open"({ handle, root, options }) {
    opened.set(handle, new Session(root, options, (request) => ask("embed", { handle, request })));
  },
  "retrieval.status": ({ handle }) => opened.get(handle).status(),
  "retrieval.search": ({ handle, request }) => opened.get(handle).search(request),
  "retrieval.refresh": ({ handle }) => opened.get(handle).refresh(),
  "retrieval.close": ({ handle }) => opened.get(handle).close(),

  "pool.open"({ handle, route }) {
    opened.set(handle, new Pool(route));
    return { reservable: true };
  },
  "pool.reserve": ({ handle }) => opened.get(handle).reserve(),
  "pool.release": ({ handle }) => opened.get(handle).release(),
  "pool.health": ({ handle }) => opened.get(handle).health(),

  "learning.open"({ handle, filePath }) {
    opened.set(handle, learning.createLearningStore({ filePath }));
  },
  "learning.record": ({ handle, item }) => opened.get(handle).record(item),
  "learning.adopt": ({ handle, id }) => opened.get(handle).adopt(id),
  "learning.get": ({ handle, id }) => opened.get(handle).get(id),
  "learning.list": ({ handle }) => opened.get(handle).list(),
  "learning.recall": learning.recallLearning,
  "learning.buildMessage": learning.buildLearningMessage,
  "learning.reconstruct": ({ events }) => learning.reconstructLearningDelivery(events),
});
