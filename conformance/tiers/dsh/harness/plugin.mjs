// Asks the kit at pre-step, and puts its message before the user's words. It decides nothing itself.
import { randomUUID } from 'node:crypto'
import { writeFileSync } from 'node:fs'

export const name = 'conformance-recall'

const fromUser = (message) => message.source?.kind === 'user'

export function apply(ctx, { endpoint, profile, retryAfter }) {
  // dsh logs a refusal without its headers, and the kit needs this one to know how long to wait.
  const send = globalThis.fetch
  globalThis.fetch = async (...request) => {
    const response = await send(...request)
    if (response.headers.has('retry-after')) writeFileSync(retryAfter, response.headers.get('retry-after'))
    return response
  }

  // A real model may reach for the shell. Its call is logged, but must touch neither the machine nor the network.
  ctx.on('tools/pre-execute', async () => ({ kind: 'deny', reason: 'Tools do not run here. Answer in text.' }))

  ctx.on('agent/pre-step', async ({ agent, signal }, next) => {
    const decision = await next()
    if (decision.kind !== 'enter') return decision
    const prompt = decision.messages
      .filter(fromUser)
      .flatMap((message) => message.content)
      .filter((block) => block.type === 'text' && block.text)
      .map((block) => block.text)
      .join('\n')
    if (!prompt) return decision

    const workspace = agent.session.header.cwd ?? process.cwd()
    const body = JSON.stringify({ prompt, profile, workspace, session: agent.id })
    const response = await fetch(endpoint, { method: 'POST', body, signal })
    if (!response.ok) throw new Error('the recall failed')
    const message = await response.json()
    if (message === null) return decision

    // dsh will not resume a log in which a message has no id.
    const recalled = { id: randomUUID(), ...message }
    return { ...decision, messages: decision.messages.toSpliced(decision.messages.findLastIndex(fromUser), 0, recalled) }
  })
}
