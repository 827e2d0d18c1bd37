// A trimmer of conversations. Usage: node trimming.mjs
import { serve } from "./rpc.mjs";

const length = (part) => (part ? (typeof part === "string" ? part : JSON.stringify(part)).length : 0);

/** About four characters to a token, and four tokens around each message. */
const countTokens = (messages) =>
  messages.reduce((sum, { content, tool_calls }) => sum + 4 + Math.ceil((length(content) + length(tool_calls)) / 4), 0);

/** Keeps the system message and the newest messages that fit. */
function trim(messages, budget) {
  const system = messages[0]?.role === "system" ? [messages[0]] : [];
  let room = budget - countTokens(system);
  let start = messages.length;
  while (start > system.length && (room -= countTokens([messages[start - 1]])) >= 0) start--;
  // A chat API rejects a tool's result whose call is gone.
  while (messages[start]?.role === "tool") start++;
  return [...system, ...messages.slice(start)];
}

await serve({
  initialize: () => ({
    protocolVersion: 1,
    contracts: ["trimming"],
    optionalMethods: ["trimming.count_tokens"],
    versions: { node: process.versions.node },
  }),
  reset() {},

  "trimming.trim": ({ messages, budget }) => trim(messages, budget),
  "trimming.count_tokens": ({ messages }) => countTokens(messages),
});
