// JSON-RPC 2.0 on stdin and stdout, one message a line, in both directions.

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
  // Not `readline`: newer versions of it also end a line at U+2028, which JSON need not escape.
  let rest = "";
  for await (const data of process.stdin.setEncoding("utf8")) {
    const lines = data.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    // Not awaited: a method may be waiting for a reply that comes on a later line.
    for (const line of lines) receive(methods, JSON.parse(line));
  }
}
