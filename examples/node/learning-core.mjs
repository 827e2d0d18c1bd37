// A learning core with dsh-learning-bundle's four exports, for one process at a time.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";

const KIND = "dsh-learning-recall";
const IDENTITIES = { profile: [], workspace: ["workspaceId"], session: ["sessionId"] };

const isText = (value) => typeof value === "string" && value.trim() !== "";
const isTerms = (value) => Array.isArray(value) && value.every(isText);

function validate({ id, statement, profileId, scope, trigger }) {
  const { keywordGroups: groups, exclusions, overrideTerms } = trigger ?? {};
  const sound = {
    id: isText(id),
    statement: isText(statement),
    profileId: isText(profileId),
    scope: Object.hasOwn(IDENTITIES, scope?.level) && IDENTITIES[scope.level].every((key) => isText(scope[key])),
    keywordGroups: Array.isArray(groups) && groups.length && groups.every((group) => isTerms(group) && group.length),
    exclusions: isTerms(exclusions ?? []),
    overrideTerms: isTerms(overrideTerms ?? []),
  };
  const field = Object.keys(sound).find((key) => !sound[key]);
  if (field) throw new RangeError(`the item's ${field} is missing or malformed`);
}

export function createLearningStore({ filePath }) {
  // Read each time, so that every handle sees every write.
  const list = () => (existsSync(filePath) ? JSON.parse(readFileSync(filePath, "utf8")).items : []);

  function save(items) {
    mkdirSync(dirname(filePath), { recursive: true });
    writeFileSync(`${filePath}.tmp`, JSON.stringify({ schemaVersion: 1, items }));
    renameSync(`${filePath}.tmp`, filePath);
  }

  return {
    list,
    get: (id) => list().find((item) => item.id === id) ?? null,
    record(given) {
      const item = { ...given, id: given.id ?? randomUUID(), lifecycle: "candidate" };
      item.createdAt ??= new Date().toISOString();
      delete item.adoptedAt;
      validate(item);
      const items = list();
      if (items.some(({ id }) => id === item.id)) throw new RangeError(`the id ${item.id} is taken`);
      save([...items, item]);
      return item;
    },
    adopt(id) {
      const items = list();
      const item = items.find((item) => item.id === id);
      if (item && item.lifecycle !== "active") {
        Object.assign(item, { lifecycle: "active", adoptedAt: new Date().toISOString() });
        save(items);
      }
      return item ?? null;
    },
  };
}

// Never `toLocaleLowerCase`: in Turkish, "I" is not the capital of "i". A sigma's small form depends on its place.
const lower = (text) => text.toLowerCase().replaceAll("ς", "σ");

function holds(text, term) {
  const literal = lower(term).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const before = /^[a-z0-9]/.test(literal) ? "(?<![a-z0-9])" : "";
  const after = /[a-z0-9]$/.test(literal) ? "(?![a-z0-9])" : "";
  return new RegExp(/^\p{ASCII}*$/u.test(term) ? before + literal + after : literal).test(lower(text));
}

/** One form for the spellings that a reader takes for the same. The round trip through upper case folds ß. */
const asRead = (text) =>
  text
    .replace(/[\p{Default_Ignorable_Code_Point}*_`~]/gu, "")
    .normalize("NFKC")
    .toLowerCase()
    .toUpperCase()
    .replace(/\p{Dash}/gu, "-")
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\p{White_Space}+/gu, " ");

function triggers({ keywordGroups, exclusions, overrideTerms }, prompt) {
  if (![keywordGroups, exclusions ?? [], overrideTerms ?? []].every(Array.isArray)) return false;
  const said = (term) => holds(prompt, term);
  const meant = (term) => said(term) || (isText(asRead(term)) && holds(asRead(prompt), asRead(term)));
  return keywordGroups.every((group) => group.some(said)) && !exclusions?.some(said) && !overrideTerms?.some(meant);
}

function inScope({ profileId, scope }, caller) {
  const named = ["workspaceId", "sessionId"].filter((key) => scope[key] != null);
  const keys = [...IDENTITIES[scope.level], ...named];
  return profileId === caller.profileId && keys.every((key) => scope[key] != null && scope[key] === caller[key]);
}

export function recallLearning({ items, prompt, ...caller }) {
  const active = items.filter((item) => item.lifecycle === "active");
  return active.filter((item) => inScope(item, caller) && triggers(item.trigger, prompt ?? ""));
}

export function buildLearningMessage({ recalled, lane }) {
  return {
    id: randomUUID(),
    role: "user",
    content: [{ type: "text", text: recalled.map((item) => item.statement).join("\n") }],
    source: {
      kind: KIND,
      itemIds: recalled.map((item) => item.id),
      deliveries: recalled.map(({ id, profileId, scope }) => ({ itemId: id, profileId, scope })),
      ...(lane != null && { lane }),
    },
  };
}

export function reconstructLearningDelivery(events) {
  const sources = events
    .filter((event) => (event?.type ?? "user/message") === "user/message")
    .map((event) => (event?.message ?? event?.data)?.source)
    .filter((source) => source?.kind === KIND);
  const deliveries = sources
    .flatMap((source) => source.deliveries ?? [])
    .filter((delivery, index, all) => all.findIndex((other) => isDeepStrictEqual(other, delivery)) === index);
  return {
    items: [...new Set(sources.flatMap((source) => source.itemIds ?? []))],
    deliveries,
    lane: sources.findLast((source) => source.lane != null)?.lane,
    scope: deliveries.length === 1 ? deliveries[0].scope : undefined,
  };
}
