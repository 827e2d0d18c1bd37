// A dsh plugin around learning-core.mjs: it puts the adopted defaults that apply before the user's words.
import { buildLearningMessage, createLearningStore, recallLearning } from "./learning-core.mjs";

export const name = "example-learning";

const fromUser = (message) => message.source?.kind === "user";

export function apply(ctx, { storePath }) {
  const store = createLearningStore({ filePath: storePath });
  // Before 0.2.1, dsh tells a plugin its profile in no other way.
  const profileId = process.argv[process.argv.indexOf("--profile") + 1];

  ctx.on("agent/pre-step", async ({ agent }, next) => {
    const decision = await next();
    if (decision.kind !== "enter") return decision;
    const blocks = decision.messages.filter(fromUser).flatMap((message) => message.content);
    const prompt = blocks.map((block) => block.text ?? "").join("\n");
    const caller = { profileId, workspaceId: agent.session.header.cwd, sessionId: agent.id };
    const recalled = recallLearning({ items: store.list(), prompt, ...caller });
    if (!recalled.length) return decision;
    const message = buildLearningMessage({ recalled, lane: "pre-step" });
    return { ...decision, messages: decision.messages.toSpliced(decision.messages.findLastIndex(fromUser), 0, message) };
  });
}
