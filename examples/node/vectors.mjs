// A vector store on stdio. Usage: conformance run vectors --subject "cmd:node vectors.mjs"
import { serve } from "./rpc.mjs";

const stores = new Map();

function rows({ handle, collection }) {
  const store = stores.get(handle);
  if (!store.has(collection)) store.set(collection, new Map());
  return store.get(collection);
}

// JSON.parse has already rounded such a number, so refuse it rather than keep or match another.
function checkNumbers(values) {
  if (values.some((value) => Number.isInteger(value) && !Number.isSafeInteger(value))) {
    throw new RangeError("a whole number is beyond 2^53; send it as a string");
  }
}

const ordered = (holds) => (held, value) => typeof held === typeof value && holds(held, value);
const comparisons = {
  eq: (held, value) => held === value,
  ne: (held, value) => held !== value,
  lt: ordered((held, value) => held < value),
  le: ordered((held, value) => held <= value),
  gt: ordered((held, value) => held > value),
  ge: ordered((held, value) => held >= value),
  in: (held, values) => values.includes(held),
  nin: (held, values) => !values.includes(held),
};

/** A filter as a function of metadata. */
function compile({ op, key, value, args }) {
  if (args) {
    const parts = args.map(compile);
    if (op === "not") return (metadata) => !parts[0](metadata);
    return (metadata) => parts[op === "and" ? "every" : "some"]((part) => part(metadata));
  }
  checkNumbers([value].flat());
  return (metadata) => comparisons[op](Object.hasOwn(metadata, key) ? metadata[key] : undefined, value);
}

function select(params) {
  const matches = params.where ? compile(params.where) : () => true;
  return [...rows(params).values()].filter((record) => matches(record.metadata));
}

const squaredDistance = (a, b) => a.reduce((sum, value, index) => sum + (value - b[index]) ** 2, 0);

await serve({
  initialize: () => ({
    protocolVersion: 1,
    contracts: ["vectors"],
    capabilities: { metric: "l2", score: "distance", missing: "matches" },
    versions: { node: process.versions.node },
  }),
  reset: () => stores.clear(),

  "vectors.open"({ handle }) {
    stores.set(handle, new Map());
    return { optionalMethods: ["vectors.select", "vectors.count"] };
  },
  "vectors.upsert"(params) {
    for (const record of params.records) checkNumbers(Object.values(record.metadata));
    for (const record of params.records) rows(params).set(record.id, record);
  },
  "vectors.get": (params) => params.ids.flatMap((id) => rows(params).get(id) ?? []),
  "vectors.delete"(params) {
    for (const id of params.ids) rows(params).delete(id);
  },
  "vectors.search": (params) =>
    select(params)
      .map((record) => ({ ...record, score: squaredDistance(record.vector, params.vector) }))
      .sort((a, b) => a.score - b.score)
      .slice(0, params.k),
  "vectors.select": select,
  "vectors.count": (params) => rows(params).size,
});
