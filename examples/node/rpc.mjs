// JSON-RPC 2.0 on stdin and stdout, one message a line, in both directions.
import { createInterface } from "node:readline";

const waiting = new Map();
let asked = 0;

const send = (message) => process.stdout.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");

/** Calls a method of the kit. */
export function ask(method, params) {
  const id = `q${++asked}`;
  send({ id, method, params });
  return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
}

async function receive(methods, { id, method, params = {}, result, error }) {
  if (method === undefined) {
    const call = waiting.get(id);
    waiting.delete(id);
    return error ? call?.reject(new Error(error.message)) : call?.resolve(result);
  }
  if (!Object.hasOwn(methods, method)) return send({ id, error: { code: -32601, message: `no method ${method}` } });
  try {
    send({ id, result: (await methods[method](params)) ?? null });
  } catch ({ name, message }) {
    send({ id, error: { code: -32000, message, data: { name } } });
  }
}

/** Answers requests until stdin closes. */
export async function serve(methods) {
  // `receive` is not awaited: a method may be waiting for a reply that comes on a later line.
  for await (const line of createInterface({ input: process.stdin })) receive(methods, JSON.parse(line));
}
