// A learning core that keeps dsh-learning-bundle 0.3.0's documented behaviour to the letter, weaknesses included.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const KIND = 'dsh-learning-recall';
const KEYS = { workspace: 'workspaceId', session: 'sessionId' };
const named = (value) => typeof value === 'string' && value !== '';
const filled = (value) => typeof value === 'string' && value.trim() !== '';

export function createLearningStore({ filePath }) {
  const list = () => (existsSync(filePath) ? JSON.parse(readFileSync(filePath, 'utf8')).items : []);
  const save = (items) => {
    mkdirSync(dirname(filePath), { recursive: true });
    writeFileSync(filePath, `${JSON.stringify({ schemaVersion: 1, items }, null, 2)}\n`);
  };
  return {
    list,
    get: (id) => list().find((item) => item.id === id),
    record(input) {
      const { statement, profileId, scope, trigger } = input;
      const groups = trigger.keywordGroups;
      const owned = named(profileId) && (scope.level === 'profile' || named(scope[KEYS[scope.level]]));
      if (!filled(statement) || !owned || !groups.length || !groups.every((g) => g.length && g.every(filled))) {
        throw new TypeError('invalid item');
      }
      const item = { ...input, id: input.id ?? randomUUID(), lifecycle: 'candidate', createdAt: new Date().toISOString() };
      save([...list(), item]);
      return item;
    },
    adopt(id) {
      const items = list();
      const found = items.find((item) => item.id === id);
      if (!found) return undefined;
      for (const item of [found]) Object.assign(item, { lifecycle: 'active', adoptedAt: new Date().toISOString() });
      save(items);
      return found;
    },
  };
}

const within = (term, prompt) => Boolean(term) && prompt.toLocaleLowerCase().includes(term.toLocaleLowerCase());

function occurs(term, prompt) {
  if (!term || /[^\0-\x7f]/.test(term)) return within(term, prompt);
  const [before, after] = [/^\w/.test(term) ? '(?<!\\w)' : '', /\w$/.test(term) ? '(?!\\w)' : ''];
  return new RegExp(before + term.replace(/\W/g, '\\$&') + after, 'i').test(prompt);
}

export function recallLearning({ items, prompt, profileId, ...caller }) {
  const text = prompt ?? '';
  const hits = items.filter(({ lifecycle, scope, trigger, ...item }) => {
    const key = KEYS[scope.level];
    if (lifecycle !== 'active') return false;
    if (item.profileId !== profileId) return false;
    if (key && scope[key] !== caller[key]) return false;
    for (const term of trigger.exclusions ?? []) if (within(term, text)) return false;
    if ((trigger.overrideTerms ?? []).some((term) => occurs(term, text))) return false;
    return trigger.keywordGroups.every((group) => group.some((term) => occurs(term, text)));
  });
  return hits;
}

export function buildLearningMessage({ recalled, lane }) {
  const deliveries = recalled.map(({ id, profileId, scope }) => ({ itemId: id, profileId, scope }));
  const content = [{ type: 'text', text: recalled.map((item) => item.statement).join('\n') }];
  const source = { kind: KIND, itemIds: recalled.map((item) => item.id), deliveries, lane };
  return { id: randomUUID(), role: 'user', content, source };
}

export function reconstructLearningDelivery(events) {
  const firsts = new Map();
  let lane;
  for (const event of events) {
    const source = (event.message ?? event.data)?.source;
    if ((event.type ?? 'user/message') !== 'user/message' || source?.kind !== KIND) continue;
    lane = source.lane ?? lane;
    for (const delivery of source.deliveries) if (!firsts.has(delivery.itemId)) firsts.set(delivery.itemId, delivery);
  }
  const deliveries = [...firsts.values()];
  return { items: [...firsts.keys()], lane, scope: deliveries.length === 1 ? deliveries[0].scope : undefined, deliveries };
}
